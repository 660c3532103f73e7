"""Literal, dense transcriptions of the methods. They share no code with the product."""

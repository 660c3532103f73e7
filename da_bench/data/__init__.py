"""Datasets, file readers, downloads and preprocessing."""

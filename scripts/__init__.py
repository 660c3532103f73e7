"""Benchmarks and studies. Run one as `python -m scripts.NAME` from the root of a checkout."""

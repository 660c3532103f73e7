# Each paper's own preprocessing and settings, many of them chosen with target labels.
name: paper

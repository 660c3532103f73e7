# The standard preprocessing, and one setting a method and dataset.
name: fixed

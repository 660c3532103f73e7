name: dask
address: null  # of a scheduler; null starts n_jobs workers on this machine

# A setting for each task, chosen without target labels.
name: select
scorer: consensus  # or source_cv, circular, clusters
budget: 16         # settings tried a task

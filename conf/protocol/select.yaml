# A setting for each task, chosen without target labels.
name: select
scorer: circular  # or consensus, clusters, source_cv
budget: 16        # settings tried a task

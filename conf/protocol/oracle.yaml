# The best setting and pass by target labels: an upper bound.
name: oracle
budget: 16  # settings tried a task

# The methods that a command uses when none is given.
run: [nn, stjml]
predict: auto
plot: stjml

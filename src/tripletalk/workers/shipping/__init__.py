"""Training the weights that ship in the package: `python -m tripletalk.workers.shipping DATA [PART...]`."""

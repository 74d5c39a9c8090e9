"""Training and export of the pointer networks. Needs the `train` extra."""

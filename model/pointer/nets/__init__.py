"""The networks, in torch. Only training and export import this package."""

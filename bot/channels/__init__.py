"""Reports and their delivery."""

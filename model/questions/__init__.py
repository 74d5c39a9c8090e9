"""A question, its sites and faults, and the readers of files."""

"""Tuning the writer's adapter. Needs the `train` extra."""

"""What every model's training shares: the loop, schedules and data. Needs the `train` extra."""

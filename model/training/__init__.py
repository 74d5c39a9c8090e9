"""What every model's training shares: the loop, schedules and data. Most of it needs torch."""

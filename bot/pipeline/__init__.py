"""What happens to a question, from the poll to its outcome, and the daemon that schedules it."""

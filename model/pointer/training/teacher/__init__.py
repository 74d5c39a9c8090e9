"""A large model, used in training alone, that writes and grades titles for the small one."""

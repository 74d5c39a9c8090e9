"""What became of edited questions, beside those left alone: its figures, its text and its words."""

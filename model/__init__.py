"""Text to titles: extraction, inference, training and evaluation."""

"""The small model and the paper's: pointer networks, which copy words from the question."""

"""The review queue in a terminal."""

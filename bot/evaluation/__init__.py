"""Replays and blind studies, as users run them."""

"""The Stack Exchange API: its client, and a local stand-in."""

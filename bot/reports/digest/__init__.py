"""The daily digest: its figures, its schedule, and its wording for channels and for a terminal."""

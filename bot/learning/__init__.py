"""Fitting the selection and order of cards to the team's verdicts: `bot learn`."""

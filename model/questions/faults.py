"""What can be wrong with a title. The order of LABELS is that of the diagnosis head."""

TIDY = {
    "grammar": "The title has typos or broken grammar",
    "noise": "The title shouts, pleads or carries a status mark",
    "tag-prefix": "The title has a tag bolted on",
}
BAD = {
    "vague": "The title is too vague to tell what is asked",
    "keywords": "The title is only a pile of keywords",
    "bare-error": "The title is a generic error without context",
    "story": "The title tells a story instead of asking",
    "pasted": "The title is pasted code, a path or a trace",
    "run-on": "The title rambles or is cut off",
    "mismatch": "The body asks something other than the title",
}
FAULTS = TIDY | BAD
LABELS = ("good", *FAULTS, "hopeless")

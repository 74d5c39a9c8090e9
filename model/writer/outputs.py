"""What the network says of one question, before any calibration or rule."""

from dataclasses import dataclass, field

from model.drafting.heads import Inputs


@dataclass(frozen=True)
class RawDraft:
    title: str
    style: str
    log_probs: list[float]  # of each token in its own style, the closing newline included
    grades: list[float]  # a chance for each of GRADES; empty if the asker gave no title


@dataclass(frozen=True)
class RawOutput:
    labels: list[float]  # a chance for each of LABELS; empty with no title, or after half a reading
    drafts: list[RawDraft]  # the chosen style's, likeliest first, and then the alternatives
    tag: str = ""  # the likeliest main tag, if the question lacks it
    tag_chance: float = 0.0
    states: Inputs = field(default_factory=dict, compare=False)  # for each part of the question
    preview: float = 0.0  # the chance that an edit is needed, if only the opening was read

"""What drafting concludes about one question. Importing this loads no model."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from model.arrays import Array

# better: an editor's rewrite; short: a brief one; asked: from the body alone; light: a touch-up
STYLES = ("better", "short", "asked", "light")
# Why a question should be closed, where no edit can cure it. See docs/quality.md.
CLOSE_REASONS = ("details", "broad", "opinion", "recommendation", "off-topic", "language")


@dataclass
class Suggestion:
    titles: list[str] = field(default_factory=list)  # best first
    faults: list[str] = field(default_factory=list)
    confidence: float = 0.0  # the chance that the title needs work and the best draft is better
    report: bool = False
    surest: bool = False  # reported, and in the surer half of this model's reports
    needs_work: float = 0.0  # the chance that an editor would not leave the title as it is
    surely_bad: bool = False  # the second tier, if there is no draft to report
    surest_diagnosis: bool = False  # what `surest` would be without drafts
    # The chance that it should be closed, whatever its title; None if the model cannot tell.
    close_chance: float | None = None
    close_reason: str = ""  # the likeliest of CLOSE_REASONS, if it were closed
    surely_close: bool = False  # sure enough to warn of
    # What the model's calibration weighed for the best draft. The names differ between models.
    features: dict[str, float] = field(default_factory=dict)
    passage: str = ""  # the part of the body that the best draft shares most with
    tag: str = ""  # a main tag that the question lacks
    abstained: str = ""
    error: str = ""
    vector: "Array | None" = None
    model: str = ""  # the version of the model that made it
    milliseconds: float = 0.0

    def without_drafts(self) -> "Suggestion":
        """The suggestion for a site that allows no drafts. The diagnosis alone decides, and
        confidence is the chance that the title needs work, since a person writes the new one."""
        return replace(
            self,
            titles=[],
            passage="",
            confidence=self.needs_work,
            report=self.surely_bad,
            surest=self.surest_diagnosis,
        )

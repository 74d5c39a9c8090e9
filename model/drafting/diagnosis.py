"""What a model finds wrong with the asker's title."""

from collections.abc import Sequence
from dataclasses import dataclass

from model.questions.faults import BAD, LABELS, TIDY

NEARLY_AS_LIKELY = 0.7  # a second fault is named if it has this share of the first one's chance


@dataclass(frozen=True)
class Diagnosis:
    needs_work: float = 0.0  # the chance that the title has any fault
    bad: float = 0.0  # the chance that it hides what is asked
    faults: tuple[str, ...] = ()  # the likeliest, if it has any

    @classmethod
    def from_chances(cls, of_labels: Sequence[float]) -> "Diagnosis":
        """Sum up a chance for each of LABELS. The faults named are of the likelier kind."""
        chances = dict(zip(LABELS, of_labels, strict=True))
        bad, tidy = (sum(chances[fault] for fault in kind) for kind in (BAD, TIDY))
        first, second, *_ = sorted(BAD if bad >= tidy else TIDY, key=lambda fault: -chances[fault])
        close = chances[second] >= NEARLY_AS_LIKELY * chances[first]
        return cls(bad + tidy, bad, (first, second) if close else (first,))

"""The features of a pointer network's draft, which its calibration turns into a confidence."""

import math
from collections.abc import Sequence
from itertools import pairwise

from model.drafting.confidence import Calibration, CommonScale, Features, Rescaling
from model.drafting.diagnosis import Diagnosis
from model.pointer.search import Hypothesis
from model.pointer.settings import GRADE, KEPT, WORD_LOGITS
from model.pointer.text.source import Source
from model.text.words import FUNCTION_WORDS, content_words, split

# For a model with no judged drafts: the network's own probability.
UNJUDGED = Calibration({"bias": 2.0, "mean_log": 3.0, "by_rule": -3.0}, 0.5, 0.5)
# A folder's weights are fitted to a stricter judge than the writer's. This was measured on the
# shipped model, by `python -m model.calibrate`.
COMMON_SCALE = CommonScale(
    confidence=Rescaling(slope=1.4541, bias=-0.1046),
    needs_work=Rescaling(slope=0.4413, bias=-0.733),
)


def _stems(words: Sequence[str]) -> set[str]:
    return {word[:5] for word in words}


class Evidence:
    """What is known of a question before any draft is looked at."""

    def __init__(self, title: str, source: Source, diagnosis: Diagnosis) -> None:
        self.diagnosis = diagnosis
        self.old = _stems(content_words(title))
        lines = [[w.lower() for w in p.words if w != "`"] for p in source.passages]
        self.pairs = {pair for words in lines for pair in pairwise(words)}
        self.known = _stems(list(source.forms))

    def features(self, draft: str, made: Hypothesis | None) -> Features:
        """The features by their names in `confidence.json`. A draft by rule has no hypothesis."""
        logs, word_logits = (
            (made.log_probabilities, made.word_logits) if made else ([], [[0.0] * WORD_LOGITS])
        )
        doubts = [math.log1p(math.exp(-logits[KEPT])) for logits in word_logits] if made else [0.0]
        words = split(draft.lower())
        content = content_words(draft)
        new = _stems(content)
        pairs = list(pairwise(words))
        quoted = [pair for part in draft.lower().split('"')[1::2] for pair in pairwise(split(part))]
        mean = sum(logs) / len(logs) if logs else 0.0
        need = min(max(self.diagnosis.needs_work, 0.01), 0.99)
        return {
            "bias": 1.0,
            "by_rule": float(not logs),
            "needs_work": math.log(need / (1 - need)),
            "bad": self.diagnosis.bad,
            "mean_log": mean,
            "total_log": sum(logs) / 10,
            "worst_log": min(logs, default=0.0),
            "merit": sum(logits[GRADE] for logits in word_logits) / len(word_logits),
            "last_merit": word_logits[-1][GRADE],
            "doubt": sum(doubts) / 5,
            "worst_doubt": max(doubts),
            "kept": len(self.old & new) / max(len(self.old), 1),
            "added": min(len(new - self.old), 6) / 3,
            "unseen": len(new - self.known),
            "repeated": len(content) - len(new),
            "copied_pairs": sum(pair in self.pairs for pair in pairs) / max(len(pairs), 1),
            "length": len(words) / 10,
            "old_length": min(len(self.old), 12) / 5,
            "how": float(words[0] == "how"),
            "why": float(words[0] == "why"),
            "quote": float('"' in words),
            "misquoted": float(any(pair not in self.pairs for pair in quoted)),
            "loose_end": float(words[-1] in FUNCTION_WORDS),
        }

"""Overlap between a title and its references, from 0 to 100."""

from collections import Counter
from collections.abc import Sequence


def _f1(shared: int, written: int, wanted: int) -> float:
    return 200 * shared / (written + wanted) if shared else 0.0


def rouge_l(title: Sequence[str], reference: Sequence[str]) -> float:
    longest = [0] * (len(reference) + 1)
    for word in title:
        before = longest[:]
        for j, other in enumerate(reference):
            longest[j + 1] = before[j] + 1 if word == other else max(longest[j], before[j + 1])
    return _f1(longest[-1], len(title), len(reference))


def rouge_n(title: Sequence[str], reference: Sequence[str], n: int) -> float:
    a, b = (Counter(zip(*(s[i:] for i in range(n)), strict=False)) for s in (title, reference))
    return _f1((a & b).total(), a.total(), b.total())

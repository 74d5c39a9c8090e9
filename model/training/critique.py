"""Learn from judged drafts: which are better than the asker's title, and which words to keep."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from model.nets.network import Encoded, Network
from model.settings import KEPT, MERIT
from model.text.vocabulary import PAD
from model.training.examples import Example

# Against the asker's title a draft loses, ties, wins, or wins and is ready to submit.
GRADES = {"lose": 0.0, "tie": 0.3, "win": 0.65, "ready": 1.0}
SHARPNESS = 4  # scales mean log probabilities for the ranking loss


class Scored(NamedTuple):
    """B questions, K drafts, T words after the style mark."""

    logs: Tensor  # [B, K, T]: log probability of each word, and of the end
    notes: Tensor  # [B, K, T - 1, NOTES]: on each word
    real: Tensor  # [B, K, T]


def score(network: Network, encoded: Encoded, examples: Sequence[Example]) -> Scored:
    """What the search would have recorded, had it written each example's drafts."""
    count = max(len(example.drafts) for example in examples)
    length = max(len(words) for example in examples for words, _ in example.drafts)
    words = torch.zeros(len(examples), count, length, dtype=torch.long)
    for row, example in zip(words, examples, strict=True):
        for target, (draft, _) in zip(row, example.drafts, strict=False):
            target[: len(draft)] = torch.tensor(draft)
    words = words.to(encoded.vector.device)
    state = [tensor.repeat_interleave(count, 0) for tensor in encoded.state]
    decoded = network.decode(words[..., :-1], encoded.memory, state)
    chances = decoded.written.probabilities.gather(2, words[..., 1:].flatten(1)[..., None])
    notes = decoded.notes.float().unflatten(1, (count, -1))[:, :, 1:]
    return Scored((chances.view_as(words[..., 1:]) + 1e-9).log(), notes, words[..., 1:] != PAD)


def _kept(draft: list[int], correction: list[int]) -> list[float]:
    """For each word, whether the correction keeps it and puts nothing new before it."""
    kept = [1.0] * (len(draft) + 1)
    for kind, start, end, _, _ in SequenceMatcher(None, draft, correction).get_opcodes():
        if kind != "equal":
            start = min(start, len(draft) - 2)
            kept[start : max(end, start + 1)] = [0.0] * max(end - start, 1)
    return kept[1 : len(draft) - 1]


def critique_losses(
    network: Network, encoded: Encoded, examples: Sequence[Example]
) -> dict[str, Tensor]:
    """Summed over the examples. An example's title is the correction of its first draft."""
    logs, notes, real = score(network, encoded, examples)
    grades, kept = torch.zeros(logs.shape[:2]), torch.zeros(notes[:, 0].shape[:2])
    for i, example in enumerate(examples):
        grades[i, : len(example.drafts)] = torch.tensor([GRADES[g] for _, g in example.drafts])
        marks = _kept(example.drafts[0][0], example.words)
        kept[i, : len(marks)] = torch.tensor(marks)
    grades, kept = grades.to(logs.device), kept.to(logs.device)
    present, words = real[..., 0], real[..., 1:]

    def mean(values: Tensor, mask: Tensor) -> Tensor:
        return (values * mask).sum(-1) / mask.sum(-1).clamp(min=1)

    def surprise(logits: Tensor, targets: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits, targets, reduction="none")

    fluency = mean(logs, real) * SHARPNESS
    lead = (grades[:, :, None] - grades[:, None]).relu() * present[:, None]  # [B, K, K]
    return {
        "merit": mean(surprise(mean(notes[..., MERIT], words), grades), present).sum(),
        "kept": mean(surprise(notes[:, 0, :, KEPT], kept), words[:, 0]).sum(),
        "ranking": (F.softplus(fluency[:, None] - fluency[:, :, None]) * lead).sum(),
    }

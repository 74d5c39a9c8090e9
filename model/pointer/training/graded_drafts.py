"""Learn from judged drafts: which are better than the asker's title, and which words to keep."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from model.arrays import Array
from model.pointer.nets.network import Encoded, Network
from model.pointer.settings import GRADE, KEPT
from model.pointer.text.vocabulary import PAD
from model.pointer.training.examples import Example
from model.training.feeding import Arrays, Batch

SHARPNESS = 4  # scales mean log probabilities for the ranking loss


class Scored(NamedTuple):
    """B questions, K drafts, T words after the style mark."""

    logs: Tensor  # [B, K, T]: log probability of each word, and of the end
    word_logits: Tensor  # [B, K, T - 1, WORD_LOGITS]: of each word
    real: Tensor  # [B, K, T]


def stacked(rows: Sequence[Sequence[tuple[list[int], float]]], filler: int) -> tuple[Array, Array]:
    """Each question's drafts as ids [B, K, T] and grades [B, K]."""
    length = max(len(ids) for row in rows for ids, _ in row)
    drafts = np.full((len(rows), max(map(len, rows)), length), filler)
    grades = np.zeros(drafts.shape[:2], np.float32)
    for i, row in enumerate(rows):
        for k, (ids, grade) in enumerate(row):
            drafts[i, k, : len(ids)], grades[i, k] = ids, grade
    return drafts, grades


def _kept(draft: list[int], correction: list[int]) -> list[float]:
    """For each word, whether the correction keeps it and puts nothing new before it."""
    kept = [1.0] * (len(draft) + 1)
    for kind, start, end, _, _ in SequenceMatcher(None, draft, correction).get_opcodes():
        if kind != "equal":
            start = min(start, len(draft) - 2)
            kept[start : max(end, start + 1)] = [0.0] * max(end - start, 1)
    return kept[1 : len(draft) - 1]


def collate_drafts(examples: Sequence[Example]) -> Arrays:
    drafts, grades = stacked([example.drafts for example in examples], PAD)
    kept = np.full((len(drafts), drafts.shape[2] - 2), -1, np.float32)  # -1: not known
    for row, example in zip(kept, examples, strict=True):
        if example.corrects:
            flags = _kept(example.drafts[0][0], example.words)
            row[: len(flags)] = flags
    return {"drafts": drafts, "grades": grades, "kept": kept}


def score(network: Network, encoded: Encoded, drafts: Tensor) -> Scored:
    """What the search would have recorded, had it written these drafts [B, K, T + 1]."""
    count = drafts.shape[1]
    state = [tensor.repeat_interleave(count, 0) for tensor in encoded.state]
    decoded = network.decode(drafts[..., :-1], encoded.memory, state)
    targets = drafts[..., 1:]
    chances = decoded.pointed.probabilities.gather(2, targets.flatten(1)[..., None])
    word_logits = decoded.word_logits.float().unflatten(1, (count, -1))[:, :, 1:]
    return Scored((chances.view_as(targets) + 1e-9).log(), word_logits, targets != PAD)


def mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum(-1) / mask.sum(-1).clamp(min=1)


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def grade_losses(
    grade_logits: Tensor, mean_logs: Tensor, grades: Tensor, present: Tensor
) -> dict[str, Tensor]:
    """All are [B, K]. Predict each draft's grade, and find the better of two the likelier."""
    lead = (grades[:, :, None] - grades[:, None]).relu() * present[:, None]  # [B, K, K]
    return {
        "grade": mean(_cross_entropy(grade_logits, grades), present).sum(),
        "ranking": (
            F.softplus(SHARPNESS * (mean_logs[:, None] - mean_logs[:, :, None])) * lead
        ).sum(),
    }


def draft_losses(network: Network, encoded: Encoded, batch: Batch) -> dict[str, Tensor]:
    logs, word_logits, real = score(network, encoded, batch["drafts"])
    grade_logits, kept = mean(word_logits[..., GRADE], real[..., 1:]), batch["kept"]
    found = grade_losses(grade_logits, mean(logs, real), batch["grades"], real[..., 0])
    return found | {
        "kept": mean(_cross_entropy(word_logits[:, 0, :, KEPT], kept.relu()), kept >= 0).sum()
    }

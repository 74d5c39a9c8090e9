"""The schedules of the pointer networks and of their teacher."""

import torch

from model.training.feeding import Pace, gpu_memory
from model.training.schedules import Recipe, Stage

CPU_TOKENS = 1800  # in one forward pass, sized for a CPU's cache
TOKEN_BYTES = 600_000  # of a GPU's memory, for each token

_TEACHER = {"faulty": 36, "sound": 28, "judged": 32, "bodies": 28, "poor": 12, "imagine": 40}
_LABELLED = {"faulty": 20, "corrected": 20, "sound": 24}
_DISTILLED = _LABELLED | {"teacher_labels": 288, "synthetic": 64, "bodies": 80, "edits": 6}
_GRADED = {"teacher_labels": 80, "bodies": 48, "edits": 4, "faulty": 32, "sound": 32}

TEACHER: Recipe = (Stage(1300, _TEACHER, (1.0, 0.0)),)
FROM_MINILM: Recipe = (
    Stage(600, {"titles": 768, "bodies": 96}, (1.5, 1.5)),
    Stage(5000, _DISTILLED, (1.5, 0.5)),
    Stage(1000, _GRADED | {"student_drafts": 144, "judged": 40}, (0.5, 0.0)),
)
PAPER: Recipe = (Stage(2000, {"code": 32}, (1.0, 0.0)),)


def pace(device: torch.device) -> Pace:
    if device.type == "cuda":
        return Pace(gpu_memory(device) // TOKEN_BYTES, report_every=100, save_every=2000)
    return Pace(CPU_TOKENS, report_every=20, save_every=100)


def continuing(sizes: dict[str, int]) -> Recipe:
    """Two gentle passes over an operator's pools, in at most 1,000 steps."""
    total = sum(sizes.values())
    mix = {name: max(4, round(32 * size / total)) for name, size in sizes.items()}
    return (Stage(min(1000, 1 + total // 16), mix, (0.15, 0.0)),)

"""Training schedules: which pools each step draws on, and how fast it learns."""

from collections import Counter
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Stage:
    steps: int
    mix: dict[str, int]  # pool -> examples a step
    rates: tuple[float, float]  # share of the full learning rate at the first and last step


Recipe = tuple[Stage, ...]

_TEACHER = {"faulty": 36, "sound": 28, "judged": 32, "bodies": 28, "poor": 12, "imagine": 40}
_LABELLED = {"faulty": 20, "corrected": 20, "sound": 24}
_TAUGHT = _LABELLED | {"lessons": 288, "imagined": 64, "bodies": 80, "edits": 6}
_REHEARSED = {"lessons": 80, "bodies": 48, "edits": 4, "faulty": 32, "sound": 32}

TEACHER: Recipe = (Stage(1300, _TEACHER, (1.0, 0.0)),)
FROM_MINILM: Recipe = (
    Stage(600, {"titles": 768, "bodies": 96}, (1.5, 1.5)),
    Stage(5000, _TAUGHT, (1.5, 0.5)),
    Stage(1000, _REHEARSED | {"rehearsed": 144, "judged": 40}, (0.5, 0.0)),
)
PAPER: Recipe = (Stage(2000, {"code": 32}, (1.0, 0.0)),)
WARM_UP = 40  # steps, at the start of each stage
LOSS_WEIGHTS = {"words": 1.0, "coverage": 0.1, "casing": 0.3, "diagnosis": 0.3, "topic": 1.0}
LOSS_WEIGHTS |= {"merit": 0.5, "kept": 0.5, "ranking": 0.3}


def continuing(sizes: dict[str, int]) -> Recipe:
    """Two gentle passes over an operator's pools, in at most 1,000 steps."""
    total = sum(sizes.values())
    mix = {name: max(4, round(32 * size / total)) for name, size in sizes.items()}
    return (Stage(min(1000, 1 + total // 16), mix, (0.15, 0.0)),)


def scaled(recipe: Recipe, steps: int | None) -> Recipe:
    """The same recipe stretched to `steps` in all."""
    if steps is None:
        return recipe
    total = sum(stage.steps for stage in recipe)
    lengths = [stage.steps * steps // total for stage in recipe[:-1]]
    lengths.append(steps - sum(lengths))
    return tuple(replace(stage, steps=n) for stage, n in zip(recipe, lengths, strict=True))


def position(recipe: Recipe, step: int) -> float:
    """A step's share of the full learning rate."""
    for stage in recipe:
        if step < stage.steps:
            first, last = stage.rates
            warm = min(1.0, (step + 1) / min(WARM_UP, 1 + stage.steps // 10))
            return warm * (first + (last - first) * step / stage.steps)
        step -= stage.steps
    raise IndexError("the recipe has ended")


def draws(recipe: Recipe, step: int) -> dict[str, range]:
    """The examples that a step takes from each pool, numbered from the start of the run."""
    drawn: Counter[str] = Counter()
    for stage in recipe:
        drawn.update({name: n * min(step, stage.steps) for name, n in stage.mix.items()})
        if step < stage.steps:
            return {name: range(drawn[name], drawn[name] + n) for name, n in stage.mix.items()}
        step -= stage.steps
    raise IndexError("the recipe has ended")

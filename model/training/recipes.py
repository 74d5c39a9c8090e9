"""Training schedules: which pools each step draws on, and how fast it learns."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Stage:
    steps: int
    mix: dict[str, int]  # pool -> examples a step
    rates: tuple[float, float]  # share of the full learning rate at the first and last step


Recipe = tuple[Stage, ...]

FROM_MINILM: Recipe = (
    Stage(300, {"titles": 256}, (1.0, 1.0)),
    Stage(1000, {"titles": 64, "bodies": 26, "edits": 4, "faulty": 16, "sound": 18}, (1.0, 0.79)),
    Stage(
        740,
        {"titles": 24, "bodies": 14, "edits": 3, "faulty": 13, "sound": 18, "judged": 15},
        (0.79, 0.0),
    ),
)
PAPER: Recipe = (Stage(2000, {"code": 32}, (1.0, 0.0)),)
WARM_UP = 40  # steps, at the start of each stage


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


def position(recipe: Recipe, step: int) -> tuple[Stage, float]:
    """The stage that a step belongs to, and its share of the full learning rate."""
    for stage in recipe:
        if step < stage.steps:
            first, last = stage.rates
            warm = min(1.0, (step + 1) / min(WARM_UP, 1 + stage.steps // 10))
            return stage, warm * (first + (last - first) * step / stage.steps)
        step -= stage.steps
    raise IndexError("the recipe has ended")

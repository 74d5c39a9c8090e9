"""Training schedules: which pools each step draws on, and how fast it learns."""

from collections import Counter
from dataclasses import dataclass, replace

WARM_UP = 40  # steps, over which the rate climbs from zero


@dataclass(frozen=True)
class Stage:
    steps: int
    mix: dict[str, int]  # pool -> examples a step
    rates: tuple[float, float]  # share of the full learning rate at the first and last step
    warms_up: bool = True


Recipe = tuple[Stage, ...]


def total_steps(recipe: Recipe) -> int:
    return sum(stage.steps for stage in recipe)


def scaled(recipe: Recipe, steps: int | None) -> Recipe:
    """Stretch or shrink the recipe's stages to `steps` in all."""
    if steps is None:
        return recipe
    total = total_steps(recipe)
    lengths = [stage.steps * steps // total for stage in recipe[:-1]]
    lengths.append(steps - sum(lengths))
    return tuple(replace(stage, steps=n) for stage, n in zip(recipe, lengths, strict=True))


def learning_rate_scale(recipe: Recipe, step: int) -> float:
    """A step's share of the full learning rate."""
    for stage in recipe:
        if step < stage.steps:
            first, last = stage.rates
            rate = first + (last - first) * step / stage.steps
            warm_up = min(WARM_UP, 1 + stage.steps // 10) if stage.warms_up else 1
            return rate * min(1.0, (step + 1) / warm_up)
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

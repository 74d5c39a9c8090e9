"""The examples of each step. They depend on the step alone, so a run can resume anywhere."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from model.training.feeding import Arrays, Batch, Pace
from model.training.schedules import Recipe, draws

Task = Callable[[Any, Random], Any]  # makes an example from one row of a pool


class Objective(Protocol):
    """A network and what it learns from. Examples have a `size`, and a `kind` to batch them by."""

    @property
    def loss_weights(self) -> Mapping[str, float]:
        """The weight of each part of the loss."""

    @property
    def network(self) -> Any: ...

    def pace(self, device: torch.device) -> Pace: ...

    def collate(self, examples: list[Any]) -> Arrays: ...

    def losses(self, kind: str, batch: Batch) -> dict[str, Tensor]:
        """Each part of the loss, summed over the examples."""

    def optimizers(self) -> list[torch.optim.Optimizer]: ...


class MicroBatch(NamedTuple):
    """The examples of one forward pass. A step adds up the gradients of several."""

    kind: str
    arrays: Arrays
    of_kind: int  # this process's examples of the kind, in the whole step


@lru_cache(maxsize=16)
def _order(name: str, epoch: int, size: int) -> list[int]:
    return Random(f"{name}{epoch}").sample(range(size), size)


def _batches(examples: list[Any], limit: int) -> Iterator[list[Any]]:
    batch: list[Any] = []
    for example in sorted(examples, key=lambda e: -e.size):
        if batch and len(batch) * batch[0].size > limit:
            yield batch
            batch = []
        batch.append(example)
    if batch:
        yield batch


class Curriculum(NamedTuple):
    pools: Mapping[str, Sequence[Any]]
    tasks: dict[str, Task]
    recipe: Recipe

    def micro_batches(
        self, objective: Objective, limit: int, rank: int, world: int, step: int
    ) -> tuple[list[MicroBatch], int]:
        """This process's batches for a step, and the count of examples in all processes."""
        kinds, total = defaultdict(list), 0
        for name, numbers in draws(self.recipe, step).items():
            if pool := self.pools.get(name):
                total += len(numbers)
                for n in (n for n in numbers if n % world == rank):
                    epoch, at = divmod(n, len(pool))
                    row = pool[_order(name, epoch, len(pool))[at]]
                    example = self.tasks[name](row, Random(f"{name}{n}"))
                    kinds[example.kind].append(example)
        return [
            MicroBatch(kind, objective.collate(batch), len(examples))
            for kind, examples in kinds.items()
            for batch in _batches(examples, limit)
        ], total

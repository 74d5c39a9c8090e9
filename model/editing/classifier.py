"""The small models: a linear score of an example's words, then boosted trees over its numbers."""

import json
import math
from functools import cache
from typing import Any, NamedTuple

from model.editing.table import WEIGHTS, Table

NEVER = 2.0  # a chance that nothing reaches

Tree = Any  # a leaf's value, or [measure's place, threshold, tree at or below it, tree above it]


class Example(NamedTuple):
    measures: dict[str, float]  # the same names, in the same order, for each example of a model
    cues: list[str]  # words and patterns that are present


@cache
def _weights(model: str) -> Table:
    return Table((WEIGHTS / f"{model}.bin").read_bytes())


@cache
def _trees(model: str) -> list[Tree]:
    return list(json.loads((WEIGHTS / f"{model}.json").read_bytes())["trees"])


def linear_score(model: str, cues: list[str]) -> float:
    weights = _weights(model)
    return sum(weights[cue] for cue in dict.fromkeys(cues))


def chance(model: str, example: Example) -> float:
    values = [linear_score(model, example.cues), *example.measures.values()]
    total = 0.0
    for node in _trees(model):
        while type(node) is list:
            node = node[2] if values[node[0]] <= node[1] else node[3]
        total += node
    return 1 / (1 + math.exp(-total))

"""The writer's schedules. A rate is a share of the full learning rate."""

from math import ceil
from random import Random

from model.training.schedules import Recipe, Stage
from model.writer.training.rows import Row

ROWS, REPEATED = "rows", "repeated"  # the pools

BASE_BATCH = 54  # rows a step: about 15,000 tokens
SECOND_PASS = 0.19  # its steps, as a share of the first pass's
LEVEL_SHARE = 0.2  # of all steps; after them the rate falls evenly to zero
EASY_SHARE = 0.2  # of the easy rows, which the second pass keeps

FURTHER_BATCH, FURTHER_PASSES, FURTHER_MOST_STEPS = 8, 2, 1000
FURTHER_RATE = 0.25

CORRECTIONS_MIX = {ROWS: 20, REPEATED: 12}  # the earlier rows keep the other branches in practice
CORRECTIONS_PASSES, CORRECTIONS_RATE = 2, 0.4


def _is_hard(row: Row) -> bool:
    is_faulty = row.question.label not in ("", "good")
    return is_faulty or any(branch.grade or branch.style == "short" for branch in row.branches)


def repeated(rows: list[Row]) -> list[Row]:
    """The second pass: faulty titles, graded drafts, real rewrites, and some of the rest."""
    random = Random(0)
    return [row for row in rows if _is_hard(row) or random.random() < EASY_SHARE]


def from_base(rows: int) -> Recipe:
    """One pass over all the rows, then a short one over those that are repeated."""
    first = ceil(rows / BASE_BATCH)
    second = round(first * SECOND_PASS)
    level = round((first + second) * LEVEL_SHARE)
    between = second / (first + second - level)  # the rate where the passes meet
    return (
        Stage(level, {ROWS: BASE_BATCH}, (1.0, 1.0)),
        Stage(first - level, {ROWS: BASE_BATCH}, (1.0, between), warms_up=False),
        Stage(second, {REPEATED: BASE_BATCH}, (between, 0.0), warms_up=False),
    )


def further(rows: int) -> Recipe:
    """Gentle passes over an operator's rows."""
    batch = min(FURTHER_BATCH, rows)
    steps = min(FURTHER_MOST_STEPS, ceil(FURTHER_PASSES * rows / batch))
    return (Stage(steps, {ROWS: batch}, (FURTHER_RATE, 0.0)),)


def on_corrections(rows: int) -> Recipe:
    """Passes over the writer's corrected drafts, among rows that it has learned before."""
    steps = ceil(CORRECTIONS_PASSES * rows / CORRECTIONS_MIX[ROWS])
    return (Stage(steps, CORRECTIONS_MIX, (CORRECTIONS_RATE, 0.0)),)

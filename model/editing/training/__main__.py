"""Rebuild the files in `model/editing/weights/`, and print cross-validated figures."""

import argparse
import json
import lzma
from collections.abc import Container, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from model.editing.blocks import lead_in_cues, line_cues
from model.editing.layout import Post
from model.editing.table import WEIGHTS
from model.editing.training.counts import write_counts, write_title_counts
from model.editing.training.fitting import fit, fit_linear
from model.editing.training.labels import CHECKS, NEEDS, TEACHERS, Labelled, Place, unindented
from model.text.extract import Block, Content, extract

LINES_OF_A_BLOCK = 6  # so that long listings do not drown short ones
SPOILED = 600  # posts; with more, a line would seem likelier to be loose code than it is


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def titles(data: Path) -> Iterator[str]:
    return (row.get("title") or row["reference"] for row in _rows(data / "titles-train.jsonl.xz"))


def _corpus(data: Path, labelled: Container[int]) -> Iterator[Content]:
    """Labelled posts are left out, or their misspellings would look like known words."""
    for name in ("questions", "edits", "sotitle"):
        rows = _rows(data / f"{name}-train.jsonl.xz")
        yield from (extract(row["body"]) for row in rows if row.get("question_id") not in labelled)
    yield from (Content([Block(title, code=False)]) for title in titles(data))


def well_formatted(data: Path) -> list[Content]:
    """Questions with a positive score mostly are, so they label their own lines."""
    rows = _rows(data / "questions-train.jsonl.xz")
    return [extract(row["body"]) for row in rows if row.get("score", 0) > 0]


def fit_lead_ins(contents: Sequence[Content]) -> None:
    pairs = [pair for content in contents for pair in pairwise(content.blocks) if not pair[0].code]
    rows = [lead_in_cues(prose.text) for prose, _ in pairs]
    fit_linear(rows, [following.code for _, following in pairs], WEIGHTS / "lead-ins.bin")


def fit_lines(contents: Sequence[Content]) -> None:
    rows, outcomes = [], []
    for content in contents:
        for text, is_code in content.blocks:
            lines = [line.strip() for line in text.split("\n") if line.strip()]
            for line in lines[:: len(lines) // LINES_OF_A_BLOCK + 1]:
                rows.append(line_cues(line))
                outcomes.append(is_code)
    fit_linear(rows, outcomes, WEIGHTS / "lines.bin")


def fit_model(name: str, posts: Sequence[Labelled]) -> None:
    taught = [(n, *pair) for n, post in enumerate(posts) for pair in TEACHERS[name](post)]
    numbers, examples, outcomes = zip(*taught, strict=True)
    y = np.array(outcomes)
    chances = fit(examples, y, np.array(numbers), WEIGHTS / name)
    print(f"{name}: {y.sum()} of {len(y)} candidates are labelled")
    for least in (0.2, 0.3, 0.4, 0.5, 0.6, 0.8):
        chosen = y[chances >= least]
        precision, recall = chosen.sum() / max(1, len(chosen)), chosen.sum() / y.sum()
        print(f"  from {least}: precision {precision:.1%}, recall {recall:.1%}")


def labelled_posts(data: Path) -> list[Labelled]:
    needs = {row["question_id"]: row for row in _rows(NEEDS)}
    checks: dict[int, dict[Place, bool]] = {}
    for row in _rows(CHECKS):
        place = row["model"], row["start"], row["end"], row["new"]
        checks.setdefault(row["question_id"], {})[place] = row["right"]
    return [
        Labelled(
            Post(row["body_markdown"], row["title"], tuple(row["tags"])),
            needs.get(row["question_id"], {}),
            checks.get(row["question_id"], {}),
        )
        for row in _rows(data / "markdown-train.jsonl.xz")
        if row["question_id"] in needs or row["question_id"] in checks
    ]


def spoiled_posts(data: Path, labelled: Container[int]) -> list[Labelled]:
    rows = _rows(data / "markdown-train.jsonl.xz")
    posts = (Post(row["body_markdown"]) for row in rows if row["question_id"] not in labelled)
    return list(islice((found for found in map(unindented, posts) if found.checks), SPOILED))


def main() -> None:
    parser = argparse.ArgumentParser("python -m model.editing.training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of *-train.jsonl.xz files")
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()
    labelled = {row["question_id"] for row in _rows(NEEDS)}
    write_counts(_corpus(arguments.data, labelled), arguments.dictionaries, WEIGHTS)
    write_title_counts(titles(arguments.data), WEIGHTS)
    contents = well_formatted(arguments.data)
    fit_lines(contents)
    fit_lead_ins(contents)
    posts = labelled_posts(arguments.data)
    for name in TEACHERS:
        fit_model(
            name, posts + spoiled_posts(arguments.data, labelled) if name == "blocks" else posts
        )


if __name__ == "__main__":
    main()

"""Save the writer's raw outputs, so that calibration and rules can be tried without the network.

    python -m tests.tools.writer_outputs MODEL QUESTIONS.jsonl[.xz] OUT.jsonl [--rows ROWS.txt]

Rows are numbered from 0. Those that OUT has already are skipped.
"""

import argparse
import json
import lzma
from functools import partial
from pathlib import Path

from model.calibrate.collecting import collect
from model.questions.question import Question
from model.writer.generator import Writer


def read_rows(path):
    """One question for each line, so that row numbers are line numbers."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        return [
            Question(row.get("title", ""), row["body"], tuple(row["tags"]), row.get("question_id"))
            for row in map(json.loads, file)
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "questions", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rows", type=Path, help="row numbers, in the order to take them")
    parser.add_argument("--style", default="")
    parser.add_argument("--skip-good", action="store_true", help="stop early, as the daemon does")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    questions = read_rows(given.questions)
    rows = map(int, given.rows.read_text().split()) if given.rows else range(len(questions))
    writer = Writer(given.model, given.device, given.threads)
    read = partial(writer.generate, skip_good=given.skip_good)
    collect(writer, {row: questions[row] for row in rows}, given.out, read, given.style)


if __name__ == "__main__":
    main()

"""Train or measure the completion of titles. docs/completion.md has the method."""

import argparse
from pathlib import Path

from bot.review.asker_words.completion.measuring import report
from bot.review.asker_words.completion.weights import Weights, load, save
from model.evaluation.selection import select
from model.questions.faults import BAD
from model.questions.readers import read_questions
from model.questions.readers.labels import key

HELD_OUT = 20  # one training question in so many is kept back, for choosing settings


def main(action: str, questions: Path, labels: Path) -> None:
    """`train` replaces the package's weights, and measures them on the rows that it kept back."""
    rows = [q for q in select(list(read_questions(questions)), labels, (), None) if q.references]
    if action == "train":
        from bot.review.asker_words.completion.training import train

        saved = train([row for row in rows if key(row) % HELD_OUT])
        save(saved)
        rows, weights = [row for row in rows if not key(row) % HELD_OUT], Weights(saved)
    else:
        weights = load()
    print(report([row for row in rows if row.label in BAD], weights))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["train", "measure"])
parser.add_argument("questions", type=Path)
parser.add_argument("labels", type=Path)
main(**vars(parser.parse_args()))

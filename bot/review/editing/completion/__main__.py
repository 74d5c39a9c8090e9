"""Train or measure the completion of titles. docs/completion.md has the method."""

from pathlib import Path

import click

from bot.review.editing.completion.measuring import report
from bot.review.editing.completion.weights import Weights, load, save
from model.evaluation.selection import select
from model.questions.faults import BAD
from model.questions.readers import read_questions
from model.questions.readers.labels import key

HELD_OUT = 20  # one training question in so many is kept back, for choosing settings


@click.command()
@click.argument("action", type=click.Choice(["train", "measure"]))
@click.argument("questions", type=click.Path(exists=True, path_type=Path))
@click.argument("labels", type=click.Path(exists=True, path_type=Path))
def main(action: str, questions: Path, labels: Path) -> None:
    """`train` replaces the package's weights, and measures them on the rows that it kept back."""
    rows = [q for q in select(list(read_questions(questions)), labels, (), None) if q.references]
    if action == "train":
        from bot.review.editing.completion.training import train

        saved = train([row for row in rows if key(row) % HELD_OUT])
        save(saved)
        rows, weights = [row for row in rows if not key(row) % HELD_OUT], Weights(saved)
    else:
        weights = load()
    click.echo(report([row for row in rows if row.label in BAD], weights))


main()

"""python -m tests.tools.benchmark QUESTIONS [PART]... Prints Markdown table rows. Linux only."""

import os
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from model.questions.readers import read_questions
from tests.tools.benchmark import editing, interfaces, learning, model_speed, recall, sizes

USUAL = ("model", "int8", "daemon", "review", "browser", "dump", "related", "recall", "editing")
OF_THE_MODEL = {"int8": model_speed.int8, "cuda": model_speed.cuda, "recall": recall.recall}


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice([*USUAL, "cuda", "learning", "sizes"]))
@click.option(
    "--peers", type=click.Path(path_type=Path), help="A folder for the peers' environment."
)
def main(file, parts, peers):
    os.environ["BOT_API_URL"] = "http://127.0.0.1:9"
    questions = list(read_questions(file))
    Random(1).shuffle(questions)
    with TemporaryDirectory() as scratch:
        for part in parts or USUAL:
            if part == "model":
                rows = model_speed.model(questions, peers)
            elif part == "editing":
                rows = editing.editing(Path(scratch), questions)
            elif part == "learning":
                rows = learning.learning(Path(scratch), questions)
            elif part == "sizes":
                rows = sizes.sizes(Path(scratch), questions)
            elif part in OF_THE_MODEL:
                rows = OF_THE_MODEL[part](questions)
            else:
                rows = getattr(interfaces, part)(Path(scratch), questions)
            for name, figure in rows:
                click.echo(f"| {name} | {figure} |")


main()

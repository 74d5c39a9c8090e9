from pathlib import Path

import click

from bot.cli.common import EXISTING, progress, say
from bot.cli.files import read_files
from bot.home import Home
from bot.pipeline.importing import store
from bot.pipeline.related import Index
from model.errors import FileError
from storage import vectors


@click.command("import")
@click.argument("files", nargs=-1, type=EXISTING)
@click.option("--site", default="", help="For rows that name no site. Default: the dump's name.")
@click.option("--no-index", is_flag=True, help="Leave the related-question index for later.")
def import_(files: tuple[Path, ...], site: str, no_index: bool) -> None:
    """Store past questions, for related questions, replays, training and sweeps.

    They stay out of the review queue. With no FILES, only the index is brought up to date.
    """
    home, faults = Home.from_environment(), []
    with home.connect() as db:
        for file in files:
            try:
                say(f"{file}: {store(home, db, read_files([file], site))}")
            except FileError as error:
                faults.append(str(error))  # the other files are still worth having
        if faults:
            raise FileError("; ".join(faults))
        if not no_index:
            index = Index(home.drafter())
            steps = (one for size in index.catch_up(db) for one in range(size))
            count = sum(1 for _ in progress(steps, "indexing", vectors.missing(db, index.model)))
            say(f"indexed {count:,} questions")

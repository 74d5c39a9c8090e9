"""Commands for a home's files."""

import json
from pathlib import Path
from typing import IO

import click

from bot import backups
from bot.cli.common import EXISTING, say
from bot.config import write_template
from bot.home import Home
from bot.reports.exporting import exported
from bot.reports.sheets import write_csv


@click.command()
def init() -> None:
    """Write a commented config.toml, and print where it is."""
    path = Home.from_environment().folder / "config.toml"
    if path.exists():
        say("It exists already, and is valid.")
    else:
        write_template(path)
    click.echo(path)


@click.command()
@click.argument("target", required=False, type=click.Path(path_type=Path))
def backup(target: Path | None) -> None:
    """Copy the database, safely while the bot runs. Default: into backups/ in the home."""
    click.echo(backups.back_up(Home.from_environment(), target))


@click.command()
@click.argument("file", type=EXISTING)
def restore(file: Path) -> None:
    """Replace the database with a backup, keeping the old one beside it."""
    kept = backups.restore(Home.from_environment(), file)
    say("Restored." + (f" The database that it replaced is {kept}" if kept else ""))


@click.command()
@click.argument("what", type=click.Choice(["log", "verdicts"]))
@click.option(
    "--format", "form", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True
)
@click.option(
    "--out", type=click.File("w", encoding="utf-8"), default="-", help="Default: standard output."
)
def export(what: str, form: str, out: IO[str]) -> None:
    """Export the log or the verdicts. The CSV is safe to open in a spreadsheet."""
    home = Home.from_environment()
    with home.connect() as db:
        columns, rows = exported(home, db, what, with_bodies=form == "jsonl")
        if form == "csv":
            write_csv(out, columns, rows)
        else:
            out.writelines(json.dumps(row) + "\n" for row in rows)

"""Commands for the operator."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.common import EXISTING, current_home, json_option, print_json, print_table, say

if TYPE_CHECKING:
    from bot.home import Home


def _stamp() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())


@click.command()
def init() -> None:
    """Write a commented config.toml, and print where it is."""
    path = current_home().folder / "config.toml"
    if path.exists():
        say("It exists already, and is valid.")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((Path(__file__).parent.parent / "config" / "config.toml").read_bytes())
    click.echo(path)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the bot's health. Fails if no recent poll succeeded."""
    from bot.reports import health

    home = current_home()
    with home.connect() as db:
        found = health.status(home, db)
    if as_json:
        print_json(found)
    else:
        note = f" ({found['provider_note']})" if found["provider_note"] else ""
        model = (
            f"{found['model']} on {found['provider']}{note}" if found["model"] else "not loaded yet"
        )
        lines = [
            *health.status_lines(found, home.clock.now()),
            ("Model", model),
            ("Home", found["home"]),
        ]
        print_table(lines)
    if not found["healthy"]:
        raise click.ClickException("no recent poll succeeded; is `bot run` running?")


@click.command()
@click.argument("target", required=False, type=click.Path(path_type=Path))
def backup(target: Path | None) -> None:
    """Copy the database, safely while the bot runs. Default: into backups/ in the home."""
    from storage.backup import copy

    home = current_home()
    if not home.database.exists():
        raise click.ClickException(f"there is no database at {home.database} to back up")
    if target is None:
        (target := home.folder / "backups").mkdir(exist_ok=True)
    if target.is_dir():
        target /= f"retitle-{_stamp()}.db"
    if target.exists():
        raise click.ClickException(f"{target} exists; choose another name")
    copy(home.database, target)
    click.echo(target)


@click.command()
@click.argument("file", type=EXISTING)
def restore(file: Path) -> None:
    """Replace the database with a backup, keeping the old one beside it."""
    from storage import backup

    home = current_home()
    aside = home.folder / f"replaced-{_stamp()}.db"
    with home.lock():
        backup.restore(file, home.database, aside)
    say("Restored." + (f" The database that it replaced is {aside}" if aside.exists() else ""))


@click.command()
@click.argument("what", type=click.Choice(["log", "verdicts"]))
@click.option(
    "--format", "form", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True
)
@click.option(
    "--out", type=click.File("w", encoding="utf-8"), default="-", help="Default: standard output."
)
def export(what: str, form: str, out: Any) -> None:
    """Export the log or the verdicts. The CSV is safe to open in a spreadsheet."""
    from bot.reports.exporting import exported
    from bot.reports.sheets import write_csv

    home = current_home()
    with home.connect() as db:
        columns, rows = exported(home, db, what, bodies=form == "jsonl")
        if form == "csv":
            write_csv(out, columns, rows)
        else:
            out.writelines(json.dumps(row) + "\n" for row in rows)


@click.group()
def channels() -> None:
    """Test the report channels, and retry what they refused."""


def _named(home: "Home", name: str | None) -> list[str]:
    if name and name not in home.config.channels:
        raise click.ClickException(
            f"no channel is named {name}; there are: {', '.join(home.config.channels)}"
        )
    return [name] if name else list(home.config.channels)


@channels.command()
@click.argument("name", required=False)
def test(name: str | None) -> None:
    """Send a test message to one channel, or to all."""
    from bot.channels.delivery import sender_for
    from bot.errors import EXPECTED, describe
    from bot.reports.report import trial

    home, failures = current_home(), []
    for channel in _named(home, name):
        try:
            sender_for(home, channel).send(trial(home.clock.now()))
        except EXPECTED as error:
            failures.append(f"{channel}: {describe(error)}")
        else:
            click.echo(f"{channel}: sent")
    if failures:
        raise click.ClickException("; ".join(failures))


@channels.command()
@click.argument("name", required=False)
def retry(name: str | None) -> None:
    """Switch a channel back on, and queue its dead letters for the daemon again."""
    from bot.channels.delivery import resume

    home = current_home()
    with home.connect() as db:
        for channel in _named(home, name):
            click.echo(f"{channel}: {resume(db, channel)} queued")


COMMANDS = [init, status, backup, restore, export, channels]

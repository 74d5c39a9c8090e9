import sqlite3
from collections.abc import Iterable
from contextlib import suppress

import click
from sqlite_utils import Database

from bot.cli.common import (
    json_option,
    print_json,
    queue_tags,
    reviewer_option,
    say,
    unsure_option,
)
from bot.home import Home
from bot.reports import health
from bot.review.listing import listed
from storage import log, queue, shown_drafts, verdicts
from storage.log import Entry
from storage.queue import View
from storage.states import REVIEWABLE, State


def _print(
    home: Home,
    db: Database,
    entries: Iterable[Entry],
    reviewer: str,
    as_json: bool = False,
    demo: bool = False,
) -> None:
    empty, drafts = True, {}
    try:
        for item in listed(db, home.config, entries):
            empty, entry = False, item.entry
            if as_json:
                print_json(item.as_json())
            else:
                click.echo(item.as_text(demo))
            if entry.titles and entry.state in REVIEWABLE:
                drafts[entry.id] = entry.titles[0]
    finally:  # also when `head` closes the pipe
        with suppress(sqlite3.OperationalError):  # a home that is read-only can still be listed
            if drafts:
                shown_drafts.record(db, drafts, reviewer)
    if problem := health.polling(home, db).problem:
        say(f"{problem[0].upper()}{problem[1:]}")
    elif empty and not as_json:
        say("Nothing is waiting.")


def print_queue(home: Home, view: View, demo: bool = False) -> None:
    with home.connect() as db:
        _print(home, db, queue.listed(db, view, home.clock.now()), view.reviewer, demo=demo)


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Everything logged, oldest first.")
@click.option("--accepted", is_flag=True, help="Your accepted edits that are not yet live.")
@unsure_option
@click.option("--tags", default="all", metavar="A,B", help="Only the queue in these tags.")
@reviewer_option
@json_option
def list_(
    everything: bool, accepted: bool, unsure: bool, tags: str, reviewer: str, as_json: bool
) -> None:
    """Print the open queue, best first."""
    if everything + accepted + (unsure or tags != "all") > 1:
        raise click.UsageError(
            "--all and --accepted go alone; --unsure and --tags narrow the queue"
        )
    home = Home.from_environment()
    with home.connect() as db:
        entries: Iterable[Entry]
        if everything:
            entries = log.everything(db)
        elif accepted:
            entries = verdicts.not_yet_live(db, reviewer)
        else:
            view = View(State.UNSURE if unsure else State.OPEN, queue_tags(tags))
            entries = queue.listed(db, view, home.clock.now())
        _print(home, db, entries, reviewer, as_json)

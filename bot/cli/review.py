from collections import Counter

import click

from bot.cli.common import (
    on_a_terminal,
    queue_tags,
    reviewer_option,
    say,
    tidy_exit_on_signals,
    unsure_option,
)
from bot.cli.verdict import print_handover
from bot.home import Home
from bot.review.session import ReviewSession
from bot.review.terminal.desk import ACCEPTED
from bot.review.terminal.screen import Screen
from storage import facts
from storage.queue import View
from storage.states import State


def open_screen(home: Home, view: View, demo: bool = False) -> None:
    with tidy_exit_on_signals(), home.connect() as db:
        session = ReviewSession(home, db, view, demo=demo)
        screen = Screen(session)
        screen.run()
        steps = screen.desk.steps
        for handover in filter(None, (session.handover(id_) for id_, a in steps if a == ACCEPTED)):
            print_handover(handover)
    if done := Counter(what for _, what in steps):
        say(", ".join(f"{count} {what}" for what, count in done.items()))


@click.command()
@click.option("--tags", metavar="A,B", help="Only these tags, from now on; `all` resets it.")
@unsure_option
@reviewer_option
def review(tags: str | None, unsure: bool, reviewer: str) -> None:
    """Review the queue, one card at a time."""
    if not on_a_terminal():
        raise click.ClickException(
            "review needs a terminal; scripts use `bot list` and `bot verdict`"
        )
    home = Home.from_environment()
    with home.connect() as db:
        if tags is not None:
            facts.REVIEWER_TAGS.put(db, queue_tags(tags), reviewer)
        wanted = facts.REVIEWER_TAGS.get(db, reviewer)
    open_screen(home, View(State.UNSURE if unsure else State.OPEN, wanted, reviewer))

from collections import Counter

import click

from bot.cli.common import on_a_terminal, queue_tags, reviewer_option, say, unsure_option
from bot.cli.verdict import print_handover
from bot.home import Home
from bot.review.session import ReviewSession
from bot.review.terminal.screen import Screen
from storage import facts
from storage.queue import View
from storage.states import State

_PAST = {"accept": "accepted", "edit": "accepted", "reject": "rejected", "skip": "skipped"}


def open_screen(home: Home, view: View) -> None:
    with home.connect() as db:
        session = ReviewSession(home, db, view)
        Screen(session).run()
        steps = session.steps()
        for handover in filter(None, (session.handover(id_) for id_, a in steps if a != "skip")):
            print_handover(handover)
    if done := Counter(_PAST[action] for _, action in steps):
        say(", ".join(f"{count} {action}" for action, count in done.items()))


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

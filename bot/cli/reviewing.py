"""Commands for reviewers."""

import getpass
import shutil
import sys
import textwrap
from collections import Counter
from typing import TYPE_CHECKING

import click

from bot.cli.common import current_home, json_option, print_json, say, tags_in

if TYPE_CHECKING:
    from bot.home import Home
    from bot.review.decisions import Handover
    from storage.queue import View

reviewer_option = click.option(
    "--reviewer",
    envvar="BOT_REVIEWER",
    default=getpass.getuser,
    metavar="NAME",
    help="Default: BOT_REVIEWER, or your login name.",
)
unsure_option = click.option(
    "--unsure", is_flag=True, help="The second tier: surely unclear titles with no trusted draft."
)


def _tags(text: str) -> list[str]:
    return [] if text == "all" else tags_in(text)


def print_entries(home: "Home", view: "View | None", as_json: bool = False) -> None:
    """A queue, or with no view everything logged."""
    from bot import entries
    from bot.reports import health, wording
    from storage import log, queue, verdicts

    now, count = home.clock.now(), 0
    with home.connect() as db:
        for entry in queue.best(db, view, now) if view else log.everything(db):
            entry, count = entries.permitted(entry, home.config), count + 1
            given = verdicts.standing(db, entry.id) if entry.state == "accepted" else None
            if as_json:
                print_json(entries.as_json(entry) | {"accepted": given and given.title})
                continue
            sure = f"confidence {entry.confidence:.0%}"
            facts = [entry.state, sure, *entry.faults[:1], entry.note]
            click.echo(
                wording.one_line(" · ".join([wording.question_link(entry), *filter(None, facts)]))
            )
            click.echo(f"  now:       {wording.shown_title(entry.title)}")
            if given:
                click.echo(f"  accepted:  {given.title}\n  edit at:   {wording.edit_link(entry)}")
            elif entry.titles:
                click.echo(f"  generated: {entry.titles[0]}")
        last, healthy = health.last_good_poll(home, db)
    if not healthy:
        say(
            f"The last good poll was {wording.ago(last, now)}; see `bot status`."
            if last
            else "Nothing has been polled yet; start `bot run`."
        )
    elif not count and not as_json:
        say("Nothing is waiting.")


def _print_wrapped(text: str) -> None:
    """On a terminal, break lines between words, so that links stay whole."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else len(text)
    lines = textwrap.TextWrapper(
        width, subsequent_indent=" " * 6, break_long_words=False, break_on_hyphens=False
    )
    click.echo("\n".join(map(lines.fill, text.split("\n"))))


def _print_handover(handover: "Handover") -> None:
    click.echo(f"{handover.link}\n  Title:   {handover.title}\n  Summary: {handover.summary}")


def open_screen(home: "Home", view: "View") -> None:
    from bot.review.session import Sitting
    from bot.review.terminal.screen import Screen

    with home.connect() as db:
        sitting = Sitting(home, db, view)
        Screen(sitting).run()
    for handover in sitting.handovers.values():
        _print_handover(handover)
    past = {"accept": "accepted", "edit": "edited", "reject": "rejected", "skip": "skipped"}
    if done := Counter(past[action] for _, action in sitting.done):
        say(", ".join(f"{count} {action}" for action, count in done.items()))


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Everything logged, oldest first.")
@unsure_option
@click.option("--tags", default="all", metavar="A,B", help="Only the queue in these tags.")
@json_option
def list_(everything: bool, unsure: bool, tags: str, as_json: bool) -> None:
    """Print the open queue, best first."""
    from storage.queue import View

    if everything and (unsure or tags != "all"):
        raise click.UsageError("--unsure and --tags narrow the queue, and do not go with --all")
    view = View("unsure" if unsure else "open", _tags(tags))
    print_entries(current_home(), None if everything else view, as_json)


@click.command()
@click.option("--tags", metavar="A,B", help="Only these tags, from now on; `all` resets it.")
@unsure_option
@reviewer_option
def review(tags: str | None, unsure: bool, reviewer: str) -> None:
    """Review the queue, one card at a time."""
    from storage import facts
    from storage.queue import View

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.ClickException(
            "review needs a terminal; scripts use `bot list` and `bot verdict`"
        )
    home = current_home()
    with home.connect() as db:
        if tags is not None:
            facts.put(db, f"tags of {reviewer}", _tags(tags))
        wanted = facts.get(db, f"tags of {reviewer}", [])
    open_screen(home, View("unsure" if unsure else "open", wanted, reviewer))


@click.command()
@click.argument("question")
@click.argument("action", type=click.Choice(["accept", "edit", "reject", "undo"]))
@click.option("--title", help="The new title, for edit.")
@click.option(
    "--reason", type=click.Choice(["fine", "meaning", "vague", "hopeless"]), help="For reject."
)
@reviewer_option
@json_option
def verdict(
    question: str, action: str, title: str | None, reason: str | None, reviewer: str, as_json: bool
) -> None:
    """Give or undo a verdict without the screen. QUESTION is an id or a link."""
    from bot.review.decisions import decide_by_id

    if (action == "edit") != (title is not None) or (action == "reject") != (reason is not None):
        raise click.UsageError(
            "edit needs --title and reject needs --reason; nothing else takes them"
        )
    handover = decide_by_id(current_home(), question, action, reviewer, title or reason or "")
    if as_json:
        print_json({"action": action} | (vars(handover) if handover else {}))
    elif handover:
        _print_handover(handover)
    else:
        say("Undone." if action == "undo" else "Rejected.")


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "markdown", "html"]), default="text")
@click.option("--send", is_flag=True, help="Deliver it to the channels, unless today's has gone.")
@click.option("--again", is_flag=True, help="With --send: deliver it even so.")
@json_option
def digest(form: str, send: bool, again: bool, as_json: bool) -> None:
    """Print the daily digest."""
    from bot.channels.delivery import deliver_now
    from bot.channels.markup import MARKDOWN, TEXT
    from bot.reports.digest import enqueue, gather
    from bot.reports.digest_message import digest_message

    home = current_home()
    with home.connect() as db:
        message = digest_message(gather(home, db), home.config)
        if send and not enqueue(home, db, again):
            say("Today's digest was queued already; --again sends another.")
    if as_json:
        print_json(message.data)
    elif form == "text":
        _print_wrapped(TEXT.render(message))
    else:
        click.echo(message.html if form == "html" else MARKDOWN.render(message))
    if send:
        deliver_now(
            home, [name for name, channel in home.config.channels.items() if channel.digest]
        )


COMMANDS = [list_, review, verdict, digest]

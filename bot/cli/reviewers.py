from dataclasses import asdict

import click

from bot.cli.common import json_option, login_name, print_json, print_table, say, seconds
from bot.clock import ago
from bot.errors import BotError
from bot.home import Home
from model.text.visible import one_line
from storage import facts, sessions
from storage import reviewers as stored

MAX_NAME = 40
MAX_LINK_DAYS = 7


def _plain_name(_context: click.Context, _argument: click.Parameter, name: str) -> str:
    if name != one_line(name) or not 0 < len(name) <= MAX_NAME:
        raise click.BadParameter(f"use 1 to {MAX_NAME} plain characters")
    return name


def new_link(home: Home, address: str, name: str, lasts: float = sessions.LINK_SECONDS) -> str:
    """The secret is in the fragment, which no proxy's log, Referer or link preview receives."""
    with home.connect() as db:
        secret = sessions.add_link(db, stored.known_as(db, name), home.clock.now(), lasts)
    return f"{address}/sign-in#{secret}"


@click.group()
def reviewers() -> None:
    """Say who may sign in to the web pages."""


@reviewers.command()
@click.argument("name", envvar="BOT_REVIEWER", default=login_name, callback=_plain_name)
@click.option(
    "--lasts",
    default="1h",
    show_default=True,
    callback=seconds,
    metavar="TIME",
    help=f"How long the link can wait to be used, up to {MAX_LINK_DAYS}d.",
)
def link(name: str, lasts: float) -> None:
    """Print a link that signs one browser in, once.

    Its verdicts will carry NAME. Default: BOT_REVIEWER, or your login name.
    """
    if not 0 < lasts <= MAX_LINK_DAYS * 86400:
        raise click.BadParameter(f"use a time of up to {MAX_LINK_DAYS}d", param_hint="--lasts")
    home = Home.from_environment()
    with home.connect() as db:
        address, name = home.config.web.url or facts.SERVED_AT.get(db), stored.known_as(db, name)
    if not address:
        raise BotError("the pages have no address yet; start `bot serve`, or set web.url")
    click.echo(new_link(home, address, name, lasts))
    say(f"Whoever uses this link first is signed in as {name}, so keep it private.")


@reviewers.command()
@click.argument("name", callback=_plain_name)
def add(name: str) -> None:
    """Print a lasting token, for a script or for signing in again and again.

    Its verdicts will carry NAME.
    """
    home = Home.from_environment()
    with home.connect() as db:
        click.echo(stored.add(db, name, home.clock.now()))
    say(f"Give this token to {name} in private. It is not shown again.")


@reviewers.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Print the reviewers who are signed in, or have a token or a link."""
    home = Home.from_environment()
    now = home.clock.now()
    with home.connect() as db:
        found = stored.everyone(db, now)
    if as_json:
        for reviewer in found:
            print_json(asdict(reviewer))
    elif found:
        rows = [("Name", "Added", "Token", "Browsers", "Unused links")]
        for each in found:
            added, token = ago(each.added_at, now), "yes" if each.has_token else "no"
            rows.append((each.name, added, token, str(each.browsers), str(each.links)))
        print_table(rows)
    else:
        say("Nobody can sign in. `bot reviewers link NAME` lets someone in.")


@reviewers.command()
@click.argument("name")
def remove(name: str) -> None:
    """Sign a reviewer out everywhere, and revoke their token and links. Their verdicts stay."""
    with Home.from_environment().connect() as db:
        stored.remove(db, name)
    say(f"{name} can no longer sign in.")

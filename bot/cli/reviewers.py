from dataclasses import asdict

import click

from bot.cli.common import json_option, print_json, print_table, say
from bot.clock import ago
from bot.home import Home
from model.text.visible import one_line
from storage import reviewers as stored

MAX_NAME = 40


@click.group()
def reviewers() -> None:
    """Say who may sign in to `bot serve`, wherever it is not on loopback."""


@reviewers.command()
@click.argument("name")
def add(name: str) -> None:
    """Print a new reviewer's token. Their verdicts will carry NAME."""
    if name != one_line(name) or not 0 < len(name) <= MAX_NAME:
        raise click.BadParameter(f"use 1 to {MAX_NAME} plain characters", param_hint="NAME")
    home = Home.from_environment()
    with home.connect() as db:
        click.echo(stored.add(db, name, home.clock.now()))
    say(f"Give this token to {name} in private. It is not shown again.")


@reviewers.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Print the reviewers who have a token."""
    home = Home.from_environment()
    with home.connect() as db:
        found = stored.everyone(db)
    if as_json:
        for reviewer in found:
            print_json(asdict(reviewer))
    elif found:
        print_table([(r.name, f"added {ago(r.added_at, home.clock.now())}") for r in found])
    else:
        say("Nobody has a token. `bot reviewers add NAME` makes one.")


@reviewers.command()
@click.argument("name")
def remove(name: str) -> None:
    """Revoke a reviewer's token at once. Their verdicts stay."""
    with Home.from_environment().connect() as db:
        stored.remove(db, name)
    say(f"{name} can no longer sign in.")

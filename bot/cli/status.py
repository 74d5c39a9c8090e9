import click

from bot.cli.common import json_option, print_json, print_table
from bot.home import Home
from bot.reports import health


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the bot's health. Fails if polls have stopped or reports are stuck."""
    home = Home.from_environment()
    with home.connect() as db:
        found = health.status(home, db)
    if as_json:
        print_json(found.as_json())
    else:
        lines = health.status_lines(found, home.clock.now()) + health.model_lines(home, found)
        print_table([*lines, ("Home", found.home)])
    if found.problems:
        raise click.ClickException("; ".join(found.problems))

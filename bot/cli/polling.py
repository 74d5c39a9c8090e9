"""Commands that poll."""

import logging

import click

from bot.cli.common import seconds
from bot.home import Home
from bot.pipeline import daemon
from bot.pipeline.jobs import Jobs

since_option = click.option(
    "--since", callback=seconds, metavar="AGE", help="Look back at least this far, like 3h."
)


@click.command()
@since_option
def run(since: float | None) -> None:
    """Run the daemon: poll, report, follow outcomes and send the digest."""
    stamped = logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    logging.getLogger("bot").handlers[0].setFormatter(stamped)
    home = Home.from_environment()
    with home.lock():
        daemon.run(home, since)


@click.command()
@since_option
def poll(since: float | None) -> None:
    """Poll once, draft titles and deliver the reports."""
    home = Home.from_environment()
    with home.lock():
        Jobs(home).once(since)

"""Commands that fetch questions."""

import logging
import sys
from pathlib import Path

import click

from bot.cli.common import EXISTING, current_home, read_files, say, seconds

since_option = click.option(
    "--since", callback=seconds, metavar="AGE", help="Look back at least this far, like 3h."
)


@click.command()
@since_option
def run(since: float | None) -> None:
    """Run the daemon: poll, report, follow outcomes and send the digest."""
    from bot.pipeline import daemon

    stamped = logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    logging.getLogger("bot").handlers[0].setFormatter(stamped)
    home = current_home()
    with home.lock():
        daemon.run(home, since)


@click.command()
@since_option
def poll(since: float | None) -> None:
    """Poll once, draft titles and deliver the reports."""
    from bot.pipeline.daemon import Jobs

    home = current_home()
    with home.lock():
        jobs = Jobs(home)
        try:
            jobs.cycle(since)
        finally:
            jobs.deliver()


@click.command()
def demo() -> None:
    """Try the whole loop offline, on sample questions in a scratch home."""
    from bot.cli.reviewing import open_screen, print_entries
    from bot.demo import demo_home
    from storage.queue import View

    with demo_home() as home:
        if sys.stdin.isatty() and sys.stdout.isatty():
            open_screen(home, View(reviewer="you"))
        else:
            print_entries(home, View())
    say("The demo's questions are made up, and nothing was kept. `bot run` watches the real site.")


@click.command("stand-in")
@click.argument("file", type=EXISTING)
@click.option("--site", default="stackoverflow", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--keep-dates", is_flag=True, help="Do not move the questions into the last hour.")
def stand_in(file: Path, site: str, port: int, keep_dates: bool) -> None:
    """Serve a file of questions on loopback as the API would, for trials."""
    from bot.stackexchange.standin import StandIn, made_recent
    from model.questions.sites import short_name

    server, questions = StandIn(port), read_files([file])
    server.add(questions if keep_dates else made_recent(questions, server.now()), short_name(site))
    click.echo(f"BOT_API_URL={server.url}")
    server.serve_forever()


COMMANDS = [run, poll, demo, stand_in]

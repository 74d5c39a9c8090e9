"""Commands for trials without the API."""

import webbrowser
from contextlib import suppress
from pathlib import Path

import click

from bot.cli.common import EXISTING, on_a_terminal, say, tidy_exit_on_signals
from bot.cli.files import read_files
from bot.cli.listing import print_queue
from bot.cli.review import open_screen
from bot.cli.reviewers import new_link
from bot.cli.serve import announced_server
from bot.demo import demo_home
from bot.home import Home
from bot.stackexchange.standin import StandIn, made_recent
from model.questions.sites import short_name
from storage.queue import View


def _open_browser(home: Home) -> None:
    with (
        announced_server(home, "127.0.0.1", 0, "you", demo=True) as server,
        suppress(KeyboardInterrupt),
    ):
        say("If no browser opens, use that link. Ctrl-C ends the demo.")
        # Other accounts can read a browser's command line, so the link goes in a file, in a
        # folder that only this account can open.
        link = new_link(home, server.local_url, "you")
        page = home.folder / "open-the-demo.html"
        page.write_text(f'<meta http-equiv="refresh" content="0; url={link}">', "utf-8")
        webbrowser.open(page.as_uri())
        server.wait()


@click.command()
@click.option("--browser", is_flag=True, help="Review in a web browser, not in the terminal.")
def demo(browser: bool) -> None:
    """Try the whole loop offline, on sample questions in a scratch home."""
    with tidy_exit_on_signals(), demo_home() as home:
        if browser:
            _open_browser(home)
        elif on_a_terminal():
            open_screen(home, View(reviewer="you"), demo=True)
        else:
            print_queue(home, View(), demo=True)
    say("The demo's questions are made up, and nothing was kept. `bot run` watches the real site.")


@click.command("stand-in")
@click.argument("file", type=EXISTING)
@click.option("--site", default="stackoverflow", show_default=True, help="The site to pose as.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--keep-dates", is_flag=True, help="Do not move the questions into the last hour.")
def stand_in(file: Path, site: str, port: int, keep_dates: bool) -> None:
    """Serve a file of questions on loopback as the API would, for trials."""
    server, questions = StandIn(port), read_files([file])
    server.add(questions if keep_dates else made_recent(questions, server.now()), short_name(site))
    click.echo(f"BOT_API_URL={server.url}")
    server.serve_forever()

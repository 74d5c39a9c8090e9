import shutil
import sys
import textwrap

import click

from bot.channels.delivery import deliver_digest
from bot.channels.markup import MARKDOWN, TEXT
from bot.cli.common import json_option, print_json, say
from bot.home import Home
from bot.reports.digest import enqueue, gather
from bot.reports.digest_message import digest_message


def _print_wrapped(text: str) -> None:
    """On a terminal, break lines between words, so that links stay whole."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else len(text)
    lines = textwrap.TextWrapper(
        width, subsequent_indent=" " * 6, break_long_words=False, break_on_hyphens=False
    )
    click.echo("\n".join(map(lines.fill, text.split("\n"))))


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "markdown", "html"]), default="text")
@click.option("--send", is_flag=True, help="Deliver it to the channels, unless today's has gone.")
@click.option("--again", is_flag=True, help="With --send: deliver it even so.")
@json_option
def digest(form: str, send: bool, again: bool, as_json: bool) -> None:
    """Print the daily digest."""
    home = Home.from_environment()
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
        deliver_digest(home)

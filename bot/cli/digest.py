import shutil

import click

from bot.channels.delivery import deliver_digest
from bot.channels.markup import MARKDOWN
from bot.cli.common import json_option, print_json, say
from bot.home import Home
from bot.reports.digest.gathering import gather
from bot.reports.digest.message import digest_json, digest_message
from bot.reports.digest.schedule import enqueue
from bot.reports.digest.screen import one_screen


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "html"]),
    default="text",
    help="Text fits one screen; the others leave nothing out.",
)
@click.option("--send", is_flag=True, help="Deliver it to the channels, unless today's has gone.")
@click.option("--again", is_flag=True, help="With --send: deliver it even so.")
@json_option
def digest(form: str, send: bool, again: bool, as_json: bool) -> None:
    """Print the daily digest."""
    home = Home.from_environment()
    with home.connect() as db:
        found = gather(home, db)
        if send and not enqueue(home, db, again):
            say("Today's digest was queued already; --again sends another.")
    if as_json:
        print_json(digest_json(found))
    elif form == "text":
        click.echo(one_screen(found, max(shutil.get_terminal_size().columns, 40)))
    else:
        message = digest_message(found, home.config)
        click.echo(message.html if form == "html" else MARKDOWN.render(message))
    if send:
        deliver_digest(home)

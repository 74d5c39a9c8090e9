import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from bot.cli.common import reviewer_option, say
from bot.cli.reviewers import new_link
from bot.home import Home

if TYPE_CHECKING:
    from bot.web.models import Models
    from bot.web.server import Server


def serve_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--host`, `--port` and `--reviewer`."""
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to serve the pages on."
    )
    port = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
    return host(port(reviewer_option(command)))


@contextmanager
def announced_server(
    home: Home,
    host: str,
    port: int,
    reviewer: str,
    models: "Models | None" = None,
    demo: bool = False,
) -> Iterator["Server"]:
    """Serve in a thread, and say where. A terminal also gets a link that signs `reviewer` in."""
    from bot.web.server import serving  # Flask is slow to import, and `bot run` can do without

    with serving(home, host, port, models, demo) as server:
        say(f"Serving on {server.url}")
        if sys.stderr.isatty():  # anything else may be a log, which others read
            say(f"Sign in as {reviewer} with this link. It works once, within an hour:")
            say(new_link(home, server.local_url, reviewer))
        in_this_home = f"BOT_HOME={home.folder} " if demo else ""
        say(f"For a new sign-in link, run `{in_this_home}bot reviewers link`.")
        yield server


@click.command()
@serve_options
def serve(host: str, port: int, reviewer: str) -> None:
    """Serve the queue, the web tool and the digest.

    Every page needs a sign-in. At a terminal, this prints a link that signs you in.
    """
    with announced_server(Home.from_environment(), host, port, reviewer) as server:
        server.wait()

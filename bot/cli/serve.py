import click

from bot.cli.common import reviewer_option, say
from bot.home import Home
from bot.web.server import serving


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="On any address but loopback, reviewers must sign in.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@reviewer_option
def serve(host: str, port: int, reviewer: str) -> None:
    """Serve the queue, the web tool and the digest."""
    with serving(Home.from_environment(), host, port, reviewer) as server:
        say(f"Serving on {server.url}")
        if server.needs_sign_in:
            say("Every page needs a sign-in. `bot reviewers add NAME` makes a token.")
        server.wait()

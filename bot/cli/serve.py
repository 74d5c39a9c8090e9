import click

from bot.cli.common import say
from bot.home import Home
from bot.web.server import Server


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="There is no login: mind who can reach it.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(host: str, port: int) -> None:
    """Serve the web tool: titles and related questions for pasted code, and the digest."""
    with Server(Home.from_environment(), host, port) as server:
        say(f"Serving on {server.url}")
        server.serve_forever()

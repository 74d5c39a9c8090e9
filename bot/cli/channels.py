import click

from bot.channels.delivery import resume, send_trial
from bot.home import Home


@click.group()
def channels() -> None:
    """Test the report channels, and retry what they refused."""


def _named(home: Home, name: str | None) -> list[str]:
    if name and name not in home.config.channels:
        raise click.ClickException(
            f"no channel is named {name}; there are: {', '.join(home.config.channels)}"
        )
    return [name] if name else list(home.config.channels)


@channels.command()
@click.argument("name", required=False)
def test(name: str | None) -> None:
    """Send a test message to one channel, or to all."""
    home, failures = Home.from_environment(), []
    for channel in _named(home, name):
        if failure := send_trial(home, channel):
            failures.append(f"{channel}: {failure}")
        else:
            click.echo(f"{channel}: sent")
    if failures:
        raise click.ClickException("; ".join(failures))


@channels.command()
@click.argument("name", required=False)
def retry(name: str | None) -> None:
    """Switch a channel back on, and queue its dead letters for the daemon again."""
    home = Home.from_environment()
    with home.connect() as db:
        for channel in _named(home, name):
            click.echo(f"{channel}: {resume(db, channel)} queued")

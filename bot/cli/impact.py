import click
import msgspec

from bot.cli.common import json_option, print_json
from bot.home import Home
from bot.reports.impact.comparing import MIN_PAIRS, gather
from bot.reports.impact.phrases import CAVEAT
from bot.reports.impact.screen import as_text
from storage.readings import SPANS


@click.command()
@click.option(
    "--days",
    type=click.Choice(list(SPANS)),
    help="The span of the tables by site and by week. Default: 7, or 1 until 7 has enough edits.",
)
@json_option
def impact(days: int | None, as_json: bool) -> None:
    """Show what became of edited questions, beside reported ones that were left alone.

    Reviewers choose what they edit, so a difference is no proof that the edits caused it.
    """
    home = Home.from_environment()
    with home.connect() as db:
        found = gather(db, home.clock.now())
    if as_json:
        print_json(msgspec.to_builtins(found) | {"min_pairs": MIN_PAIRS, "caveat": CAVEAT})
    else:
        click.echo(as_text(found, days or found.usual_days))

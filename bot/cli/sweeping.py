"""Commands that bring old questions into the queue."""

from collections.abc import Iterable

import click
from sqlite_utils import Database

from bot.cli.common import json_option, print_json, progress, say, tags_in
from bot.errors import BotError
from bot.home import Home
from bot.pipeline import sweeping
from bot.pipeline.drafting import draft_now
from bot.pipeline.writer_process import installed
from bot.review.listing import listed
from model.questions.sites import short_name
from model.text.visible import one_line
from storage import drafts, handoff, log
from storage.states import State


def _total(counts: Iterable[int], doing: str, total: int) -> int:
    return sum(progress((1 for count in counts for _ in range(count)), doing, total))


def _draft(home: Home, db: Database, ids: list[int]) -> int:
    """Returns how many this command drafted itself."""
    if home.poller_is_running():
        if ids:
            say(f"The daemon will draft the {len(ids):,} that wait.")
    elif ids or handoff.count(db, *handoff.HELD):  # which a model that has gone would strand
        return _total(draft_now(home, db, ids), "drafting", len(ids))
    return 0


def _draft_swept(home: Home, db: Database, limit: int) -> int:
    """With a writer, also up to `limit` that an earlier sweep gave to the small model alone."""
    if (writer := installed(home)) and writer.version:
        handoff.offer(db, writer.version)
    return _draft(home, db, drafts.swept_backlog(db, redrafts=limit))


def _fetch_and_draft(
    home: Home, db: Database, wanted: sweeping.Search, limit: int
) -> tuple[int, int]:
    try:
        count = _total(sweeping.sweep(home, db, wanted, limit), "fetching", limit)
    except BotError:  # what came before a failure is drafted all the same
        _draft_swept(home, db, limit)
        raise
    return count, _draft_swept(home, db, limit)


@click.command()
@click.option("--tag", "tags", multiple=True, help="Only questions with this tag; repeatable.")
@click.option(
    "--search", default="", metavar="WORDS", help="Only those that the site's search finds."
)
@click.option("--imported", is_flag=True, help="Sweep imported questions, without the API.")
@click.option(
    "--min-views",
    type=click.IntRange(0, 10**9),
    default=0,
    metavar="N",
    help="Only those with this many views or more.",
)
@click.option("--site", default="", help="Default: the first in the config.")
@click.option(
    "--limit", type=click.IntRange(1), default=100, show_default=True, help="Questions to read."
)
def sweep(
    tags: tuple[str, ...], search: str, imported: bool, min_views: int, site: str, limit: int
) -> None:
    """Bring old questions of any score into the queue, the most viewed first.

    The same command again goes on from where it stopped. Nothing is sent to the channels.
    """
    if not (tags or search or imported or min_views):
        raise click.UsageError("say what to sweep with --tag, --search, --min-views or --imported")
    if search and imported:
        raise click.UsageError("--search asks the site, so it cannot go with --imported")
    home = Home.from_environment()
    name = short_name(site) or home.config.first_site
    wanted = sweeping.Search(name, tags_in(" ".join(tags)), search, imported, min_views)
    with home.connect() as db:
        before = log.count(db, State.OPEN)
        try:
            count, drafted = _fetch_and_draft(home, db, wanted, limit)
        except KeyboardInterrupt:
            say("Stopped. What was fetched is kept, and the same command goes on from there.")
            raise
        cards = max(log.count(db, State.OPEN) - before, 0)
    gained = f"; the queue has gained {cards:,}" if drafted or cards else ""
    if count:
        say(f"Swept {count:,} questions of {name}{gained}.")
    elif gained:
        say(f"Found nothing new on {name}, and drafted those that waited{gained}.")
    else:
        say(f"Found no question on {name} that matches and is new to the log.")


@click.command()
@click.argument("links", metavar="LINK...", nargs=-1, required=True)
@json_option
def add(links: tuple[str, ...], as_json: bool) -> None:
    """Put questions first in the queue by their links, whatever the model thinks."""
    home = Home.from_environment()
    with home.connect() as db:
        results = sweeping.add_links(home, db, links)
        added = [result.entry for result in results if result.entry]
        _draft(home, db, [entry.id for entry in added if entry.awaits])
        cards = log.get_many(db, [entry.id for entry in added])
        for item in listed(db, home.config, cards):
            if as_json:
                print_json(item.as_json())
            else:
                click.echo(item.as_text())
    if refused := [f"{result.link}: {result.refusal}" for result in results if result.refusal]:
        raise click.ClickException(one_line("; ".join(refused)))

"""The daemon's round of checks, in the order in which they get what is left of the quota."""

import logging
from collections.abc import Callable, Sequence

from sqlite_utils import Database

from bot.errors import BotError
from bot.home import Home
from bot.pipeline import outcomes, pairing, suggested_edits
from bot.stackexchange.client import LOOKUP_SIZE, Client
from bot.stackexchange.quota import Purpose
from storage import facts
from storage.log import Entry
from storage.outcomes import due, due_edits, missing
from storage.suggested_edits import may_be_suggested, unsettled

PER_ROUND = 2000  # questions of each site and kind
Check = Callable[[Home, Database, Client, Sequence[Entry]], object]


def _ask(
    client: Client,
    check: Check,
    purpose: Purpose,
    entries: Sequence[Entry],
    others: Sequence[Entry] = (),
) -> None:
    """A call at a time, while the quota can spare it. `others` fill the last call for `entries`,
    and then go on as the least of all purposes."""
    home, first = client.home, {entry.id for entry in entries}
    once_each = {entry.id: entry for entry in [*entries, *others]}.values()
    for site, of_site in sorted(outcomes.by_public_site(once_each).items()):
        try:
            for start in range(0, len(of_site), LOOKUP_SIZE):
                needed_for = purpose if of_site[start].id in first else Purpose.OUTCOMES
                if client.allowance.can_spare(needed_for) and not home.clock.stopping.is_set():
                    check(home, client.db, client, of_site[start : start + LOOKUP_SIZE])
        except BotError as error:
            logging.getLogger("bot").warning("%s: outcomes were not checked: %s", site, error)


def confirm_deletions(home: Home, db: Database, client: Client) -> None:
    """Between rounds: ask again about the questions that a lookup lacked."""
    lacked = missing(db, home.clock.now(), outcomes.CONFIRM_AFTER)
    _ask(client, outcomes.check, Purpose.OUTCOMES, lacked)


def follow(home: Home, db: Database, client: Client) -> None:
    now = home.clock.now()
    # An edit gets one search for a partner, so the API's clock must agree that it is time.
    if abs(now - (facts.API_TIME.get(db) or now)) < outcomes.DAY:
        pairing.pair_up(db, now)
    accepted = [entry for entry in due_edits(db, now, PER_ROUND) if may_be_suggested(db, entry.id)]
    pending = unsettled(db, now, LOOKUP_SIZE)
    _ask(client, suggested_edits.check, Purpose.REVIEW, [*accepted, *pending])

    now = home.clock.now()
    first = [*due_edits(db, now, PER_ROUND), *pairing.worth_reading(db, now)]
    _ask(client, outcomes.check, Purpose.EDITS, first, due(db, now, PER_ROUND))

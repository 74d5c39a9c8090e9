"""Ask the sites which questions have a suggested edit, and whose it is."""

from collections.abc import Sequence

from sqlite_utils import Database

from bot.home import Home
from bot.pipeline.outcomes import for_each_site
from bot.stackexchange.client import Client
from model.drafting.rules import is_cosmetic
from model.text.overlap import is_close
from storage import outcomes, readings, suggested_edits, verdicts
from storage.database import writing
from storage.log import Entry
from storage.suggested_edits import FOLLOW_SECONDS, Status, SuggestedEdit

CLOCK_SLACK = 60  # seconds by which the site's clock may be behind ours


def _is_own(db: Database, entry: Entry, edit: SuggestedEdit) -> bool:
    """We know no reviewer's account, so an edit is theirs if it has the title that they chose or,
    when it came after their verdict, nearly that."""
    verdict, given_at = verdicts.standing(db, entry.id), verdicts.given_at(db, entry.id)
    if not (verdict and given_at and verdict.title) or edit.title in ("", entry.title):
        return False
    if readings.was_retitled(db, entry.id, edit.created_at - CLOCK_SLACK):
        return False  # somebody's later edit, which may only repeat the title
    came_after = edit.created_at >= given_at - CLOCK_SLACK
    if edit.status is Status.REJECTED and not came_after:
        return False  # somebody's earlier try; one of theirs that was seen pending stays theirs
    is_near = is_close(edit.title, verdict.title) and not is_cosmetic(edit.title, entry.title)
    return is_cosmetic(edit.title, verdict.title) or (came_after and is_near)


def check(home: Home, db: Database, client: Client, entries: Sequence[Entry]) -> None:
    """An edit that a reply leaves out keeps its status. One that is approved may have changed the
    title or the body, so its question is then due for a check."""

    def check_site(site: str, group: list[Entry]) -> None:
        by_id = {entry.question_id: entry for entry in group}
        found = client.suggested_edits(site, list(by_id), home.clock.now() - FOLLOW_SECONDS)
        now = home.clock.now()
        with writing(db):
            for edit in found:
                entry = by_id[edit.question_id]
                if suggested_edits.record(db, entry.id, edit, _is_own(db, entry, edit), now):
                    outcomes.make_stale(db, entry.id, now)
            for entry in group:
                suggested_edits.record_asked(db, entry.id, now)

    for_each_site(entries, check_site)

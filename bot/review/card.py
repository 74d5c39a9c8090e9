"""A card: all that a reviewer is shown of one question."""

import zlib
from dataclasses import dataclass
from functools import cached_property

from sqlite_utils import Database

from bot.config import Config
from bot.review.editing import Fix, StartingPoint, prose_fixes, starting_points
from bot.stackexchange.policy import DraftPolicy, drafts_on, permitted
from model.questions.question import MAX_BODY
from storage import bodies, drafts, verdicts
from storage.log import Entry


@dataclass(frozen=True)
class Card:
    entry: Entry  # without drafts where they are hidden
    body: str  # today's HTML; empty if it is no longer kept
    drafts: DraftPolicy
    record: tuple[int, int]  # of the reviewed cards with this fault: accepted, and all
    generated: tuple[str, ...]  # every model's drafts, never to be shown from here

    @cached_property
    def fixes(self) -> list[Fix]:
        return prose_fixes(self.body)

    @cached_property
    def starting_points(self) -> list[StartingPoint]:
        entry = self.entry
        return starting_points(entry.title, entry.tags, self.body[:MAX_BODY], entry.passage)

    @property
    def version(self) -> int:
        """Changes when the asker edits the body, and with it the ids of the fixes."""
        return zlib.crc32(self.body.encode(errors="replace"))


def card_of(db: Database, config: Config, entry: Entry) -> Card:
    record = verdicts.record_of(db, entry.faults[0] if entry.faults else "")
    generated = tuple(
        t for draft in drafts.of_question(db, entry.id).values() for t in draft.titles
    )
    policy = drafts_on(entry.site, config)
    return Card(permitted(entry, config), bodies.get(db, entry.id), policy, record, generated)

"""A card: all that a reviewer is shown of one question."""

import zlib
from dataclasses import dataclass
from functools import cached_property

from sqlite_utils import Database

from bot.config import Config
from bot.reports.links import question_link
from bot.review.editing import Fix, StartingPoint, prose_fixes, starting_points
from bot.stackexchange.policy import DraftPolicy, drafts_on, permitted
from model.questions.question import MAX_BODY
from storage import bodies, drafts, verdicts
from storage.log import Entry
from storage.states import State


@dataclass(frozen=True)
class Card:
    entry: Entry  # without drafts where they are hidden
    body: str  # today's HTML; empty if it is no longer kept
    drafts: DraftPolicy
    record: tuple[int, int]  # of the reviewed cards with this fault: accepted, and all
    generated: tuple[str, ...]  # every model's drafts, never to be shown from here
    demo: bool = False  # its question is made up, so nothing may link it to a real site

    @property
    def link(self) -> str:
        return "" if self.demo else question_link(self.entry)

    @property
    def is_unsure(self) -> bool:
        """Whether it is of the second tier, whose drafts are not trusted."""
        return self.entry.state is State.UNSURE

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


def fix_key(fix: Fix) -> str:
    """Names a fix in a reviewer's work. Unlike its id, it outlasts changes to other lines."""
    return str(zlib.crc32(ascii((fix.before, fix.old, fix.new, fix.after)).encode()))


def card_of(db: Database, config: Config, entry: Entry, demo: bool = False) -> Card:
    record = verdicts.record_of(db, entry.faults[0] if entry.faults else "")
    generated = tuple(
        t for draft in drafts.of_question(db, entry.id).values() for t in draft.titles
    )
    policy = drafts_on(entry.site, config)
    body = bodies.get(db, entry.id)
    return Card(permitted(entry, config), body, policy, record, generated, demo)

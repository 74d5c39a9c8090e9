"""What each reviewer has typed and switched on each card. It outlasts the verdict, for an undo."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import msgspec
from sqlite_utils import Database

from storage import shown_drafts
from storage.database import writing

KEPT_DECIDED = 10_000  # the newest rows of decided cards; those of other cards all stay


@dataclass(frozen=True)
class Typed:
    """A title in the editor, and the text that it began as."""

    start: str
    text: str
    draft: str = ""  # the draft that `start` was made from; empty for a person's own words

    @property
    def touched(self) -> bool:
        return bool(self.text.strip()) and self.text != self.start


@dataclass(frozen=True)
class Rewrite:
    """The post's Markdown as the reviewer left it in the editor."""

    id: str  # new with each change; it is also the key of its switch
    version: int  # of the asker's Markdown that it began as
    fixes: list[str]  # the keys of the fixes that had been made in that
    text: str


@dataclass(frozen=True)
class Work:
    """It is stored as JSON, so a new field needs only a default."""

    titles: list[Typed] = field(default_factory=list)  # the last in the editor comes first
    editing: bool = False  # whether the editor is open
    draft: str = ""  # the one picked, if any was
    fixes: dict[str, bool] = field(default_factory=dict)  # the switches set by hand, by their keys
    tags: dict[str, bool] = field(default_factory=dict)  # those added or removed by hand
    rewrites: list[Rewrite] = field(default_factory=list)  # the newest first
    # `put` looks after the last two, so a screen's work equals the stored work whatever they hold.
    unfolded: bool = field(default=False, compare=False)  # they opened a draft that the site bans
    unprompted: list[str] = field(
        default_factory=list, compare=False
    )  # `texts` before one was seen

    @property
    def texts(self) -> list[str]:
        """The titles that the reviewer wrote themselves."""
        return [typed.text for typed in self.titles if typed.touched]

    @property
    def names(self) -> list[str]:
        """A name for each thing that they typed."""
        return [*self.texts, *(rewrite.id for rewrite in self.rewrites)]


def get(db: Database, id_: int, reviewer: str) -> Work:
    sql = "SELECT value FROM work WHERE reviewer = ? AND question = ?"
    row = db.execute(sql, [reviewer, id_]).fetchone()
    return msgspec.json.decode(row[0], type=Work) if row else Work()


def put(db: Database, id_: int, reviewer: str, work: Work, known: Collection[str]) -> None:
    """Store a screen's work. `known` has the stored names and tags that this screen has seen.

    Any other stored title or body was typed on another screen, so it is kept behind the new ones.
    So are the switches, the tags and the pick of a draft that this screen has left alone.
    """
    sql = "INSERT OR REPLACE INTO work (reviewer, question, value, has_text) VALUES (?, ?, ?, ?)"
    with writing(db):
        replaced, stored = {*known, *work.names}, get(db, id_, reviewer)
        titles = [typed for typed in stored.titles if typed.touched and typed.text not in replaced]
        rewrites = [rewrite for rewrite in stored.rewrites if rewrite.id not in replaced]
        tags = {tag: on for tag, on in stored.tags.items() if tag not in known}
        work = replace(
            work,
            titles=work.titles + titles,
            rewrites=work.rewrites + rewrites,
            draft=work.draft or stored.draft,
            fixes=stored.fixes | work.fixes,
            tags=tags | work.tags,
        )
        unprompted = stored.unprompted if shown_drafts.shown_to(db, id_, reviewer) else work.texts
        work = replace(work, unfolded=work.unfolded or stored.unfolded, unprompted=unprompted)
        db.execute(sql, [reviewer, id_, msgspec.json.encode(work).decode(), bool(work.names)])


def forget_oldest(db: Database) -> None:
    sql = """DELETE FROM work WHERE id <= (SELECT id FROM work ORDER BY id DESC LIMIT 1 OFFSET ?)
        AND (SELECT state FROM questions q WHERE q.id = question) IN ('accepted', 'rejected')"""
    db.execute(sql, [KEPT_DECIDED])


def forget_decided(db: Database, before: float) -> None:
    """Remove the work behind old verdicts whose bodies have been forgotten. It may hold a body."""
    sql = """DELETE FROM work WHERE question NOT IN (SELECT id FROM bodies)
        AND question IN (SELECT question FROM verdicts WHERE undone_at IS NULL AND at < ?)"""
    db.execute(sql, [before])

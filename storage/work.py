"""What each reviewer has typed and switched on each card. It outlasts the verdict, for an undo."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import msgspec
from sqlite_utils import Database

from storage.database import writing

KEPT_DECIDED = 10_000  # the newest rows of decided cards; those of other cards all stay


@dataclass(frozen=True)
class Typed:
    """A title in the editor, and the text that it began as."""

    start: str
    text: str
    from_draft: bool = False  # otherwise from the asker's words, or from nothing

    @property
    def touched(self) -> bool:
        return bool(self.text.strip()) and self.text != self.start


@dataclass(frozen=True)
class Work:
    """It is stored as JSON, so a new field needs only a default."""

    titles: list[Typed] = field(default_factory=list)  # the last in the editor comes first
    editing: bool = False  # whether the editor is open
    draft: str = ""  # the one picked, if any was
    fixes: dict[str, bool] = field(default_factory=dict)  # those switched by hand, by `fix_key`
    add_tag: bool = True

    @property
    def texts(self) -> list[str]:
        """What the reviewer wrote themselves."""
        return [typed.text for typed in self.titles if typed.touched]


def get(db: Database, id_: int, reviewer: str) -> Work:
    sql = "SELECT value FROM work WHERE reviewer = ? AND question = ?"
    row = db.execute(sql, [reviewer, id_]).fetchone()
    return msgspec.json.decode(row[0], type=Work) if row else Work()


def put(db: Database, id_: int, reviewer: str, work: Work, known: Collection[str]) -> None:
    """Store a screen's work. `known` has the stored titles that this screen has seen.

    Any other stored title was typed on another screen, so it is kept behind the new ones.
    """
    sql = "INSERT OR REPLACE INTO work (reviewer, question, value, has_text) VALUES (?, ?, ?, ?)"
    with writing(db):
        replaced = {*known, *work.texts}
        stored = get(db, id_, reviewer).titles
        others = [typed for typed in stored if typed.touched and typed.text not in replaced]
        work = replace(work, titles=[*work.titles, *others])
        db.execute(sql, [reviewer, id_, msgspec.json.encode(work).decode(), bool(work.texts)])


def forget_oldest(db: Database) -> None:
    sql = """DELETE FROM work WHERE id <= (SELECT id FROM work ORDER BY id DESC LIMIT 1 OFFSET ?)
        AND (SELECT state FROM questions q WHERE q.id = question) IN ('accepted', 'rejected')"""
    db.execute(sql, [KEPT_DECIDED])

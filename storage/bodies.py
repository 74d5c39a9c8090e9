"""Questions' bodies: today's, its Markdown, the first seen, and when they are forgotten."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

from storage import drafts, verdicts, work


def get(db: Database, id_: int) -> str:
    """Empty once the retention setting has removed it."""
    row = db.execute("SELECT body FROM bodies WHERE id = ?", [id_]).fetchone()
    return str(row[0]) if row else ""


def markdown_of(db: Database, id_: int) -> str | None:
    """The asker's source of the body, as the site last gave it."""
    row = db.execute("SELECT text FROM markdown WHERE id = ?", [id_]).fetchone()
    return str(row[0]) if row else None


def store_markdown(db: Database, id_: int, markdown: str) -> None:
    """An empty text removes it. None is stored for a body that has been forgotten."""
    if not markdown:
        db.execute("DELETE FROM markdown WHERE id = ?", [id_])
    elif markdown != markdown_of(db, id_):
        db.execute("REPLACE INTO markdown SELECT id, ? FROM bodies WHERE id = ?", [markdown, id_])


def original(db: Database, id_: int) -> tuple[str, list[str]] | None:
    """The body and tags as first seen, if they have changed since."""
    row = db.execute("SELECT body, tags FROM originals WHERE id = ?", [id_]).fetchone()
    return (row[0], json.loads(row[1])) if row else None


def revise(db: Database, id_: int, body: str, tags: Sequence[str]) -> None:
    """Store today's body and tags, and have the question drafted again."""
    keep = """INSERT OR IGNORE INTO originals
        SELECT id, body, tags FROM bodies JOIN questions USING (id) WHERE id = ?"""
    with db.atomic():
        db.execute(keep, [id_])
        db.execute("INSERT OR REPLACE INTO bodies VALUES (?, ?)", [id_, body])
        db.execute("UPDATE questions SET tags = ? WHERE id = ?", [json.dumps(list(tags)), id_])
        drafts.discard(db, id_)


def forget(db: Database, before: float) -> None:
    """Remove old bodies, except imported ones and those that a model or a reviewer awaits."""
    done_with = """SELECT id FROM questions WHERE seen_at < :before AND state != 'imported'
        AND coalesce(creation_date, 0) < :before AND origin != 'import'
        AND state NOT IN ('pending', 'open', 'unsure') AND awaits = ''"""
    with db.atomic():
        for table in ("bodies", "markdown", "originals"):
            db.execute(f"DELETE FROM {table} WHERE id IN ({done_with})", {"before": before})
        verdicts.forget_markdown(db, before)
        work.forget_decided(db, before)

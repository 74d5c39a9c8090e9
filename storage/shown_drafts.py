"""Which draft people were last shown of a question, since a newer one may have replaced it."""

from collections.abc import Mapping

from sqlite_utils import Database

from storage.database import writing

EVERYONE = ""  # who is shown a report


def record(db: Database, titles: Mapping[int, str], reviewer: str = EVERYONE) -> None:
    """`titles` has the best draft of each question, by the question's row."""
    sql = "INSERT OR REPLACE INTO shown_drafts (question, reviewer, title) VALUES (?, ?, ?)"
    with writing(db):
        db.conn.executemany(sql, [(id_, reviewer, title) for id_, title in titles.items()])


def latest(db: Database, id_: int, reviewer: str) -> str:
    """Empty if the reviewer has been shown none."""
    sql = """SELECT title FROM shown_drafts WHERE question = ? AND reviewer IN (?, ?)
        ORDER BY id DESC LIMIT 1"""
    row = db.execute(sql, [id_, reviewer, EVERYONE]).fetchone()
    return str(row[0]) if row else ""


def shown_to(db: Database, id_: int, reviewer: str) -> str:
    """As `latest`, but a report does not count: not everyone reads it."""
    sql = "SELECT title FROM shown_drafts WHERE question = ? AND reviewer = ?"
    row = db.execute(sql, [id_, reviewer]).fetchone()
    return str(row[0]) if row else ""

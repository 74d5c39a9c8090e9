"""Reviewers' names, and their tokens. Only a hash of each token is kept."""

from dataclasses import dataclass

from sqlite_utils import Database

from storage import queue, sessions
from storage.database import StorageError, writing
from storage.facts import REVIEWER_TAGS


@dataclass(frozen=True)
class Reviewer:
    name: str
    added_at: float
    has_token: bool
    browsers: int  # that are signed in
    links: int  # that can still be used


def known_as(db: Database, name: str) -> str:
    """Names that differ only in case are one reviewer's, who keeps the spelling first stored."""
    sql = """SELECT name FROM reviewers
        UNION SELECT reviewer FROM sessions UNION SELECT reviewer FROM sign_in_links
        UNION SELECT reviewer FROM verdicts UNION SELECT reviewer FROM skips
        UNION SELECT substr(name, length(:tags) + 1) FROM facts WHERE instr(name, :tags) = 1"""
    rows = db.execute(sql, {"tags": f"{REVIEWER_TAGS.name}:"}).fetchall()
    return next((known for (known,) in rows if known.casefold() == name.casefold()), name)


def add(db: Database, name: str, now: float) -> str:
    """Returns the reviewer's new token, which cannot be had again."""
    token = sessions.new_secret()
    with writing(db):
        name = known_as(db, name)
        if db.execute("SELECT 1 FROM reviewers WHERE name = ?", [name]).fetchone():
            raise StorageError(f"{name} has a token already; to replace it, remove them first")
        db.execute("INSERT INTO reviewers VALUES (?, ?, ?)", [name, sessions.hash_of(token), now])
    return token


def remove(db: Database, name: str) -> None:
    """Revoke the reviewer's token, sessions and links, and free their cards."""
    with writing(db):
        name = known_as(db, name)
        tokens = db.execute("DELETE FROM reviewers WHERE name = ?", [name]).rowcount
        if not tokens + sessions.end_all(db, name):
            raise StorageError(f"there is no reviewer named {name}; see `bot reviewers list`")
        queue.release_reviewer(db, name)


def everyone(db: Database, now: float) -> list[Reviewer]:
    """Those who are signed in, or could sign in."""
    sql = f"""SELECT name, min(added_at), max(token), sum(browser), sum(link) FROM (
            SELECT name, added_at, 1 AS token, 0 AS browser, 0 AS link FROM reviewers
            UNION ALL SELECT reviewer, made_at, 0, 1, 0 FROM sessions WHERE {sessions.UNEXPIRED}
            UNION ALL SELECT reviewer, made_at, 0, 0, 1 FROM sign_in_links
                WHERE {sessions.UNEXPIRED}
        ) GROUP BY name ORDER BY name"""
    return [
        Reviewer(name, added_at, bool(token), browsers, links)
        for name, added_at, token, browsers, links in db.execute(sql, {"now": now})
    ]


def name_for(db: Database, token: str) -> str | None:
    sql = "SELECT name FROM reviewers WHERE token_hash = ?"
    row = db.execute(sql, [sessions.hash_of(token)]).fetchone()
    return row[0] if row else None

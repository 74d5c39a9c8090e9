"""The unclear titles that a model server has yet to answer for.

They are marked whether or not there is a server, so one that comes later finds them.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlite_utils import Database

from storage import log
from storage.drafts import NEWS_SECONDS
from storage.log import Entry

TRIES = 3  # the server is not given a question again that it has failed on this often
# This repeats the condition of the index `for_server`, or SQLite would not use it.
_MARKED = """server_tries_left > 0
    AND (state IN ('pending', 'open', 'unsure') OR state = 'quiet' AND origin = 'sweep')"""
# A file may put a private question under a public site, so that site must have shown it.
# Only a card's body is then replaced by the site's.
_SHOWN_BY_SITE = "(fetched OR checked_at AND missing_since IS NULL AND state IN ('open', 'unsure'))"


class Scope(NamedTuple):
    """Which questions the server may be sent."""

    sites: Sequence[str]
    from_files: bool  # also those that came from a file, and may be private
    without_writer: bool  # also those that the writer has yet to read
    only: Sequence[int] | None = None  # their ids, if not all


def mark(db: Database, id_: int, is_unclear: bool) -> None:
    sql = "UPDATE questions SET server_tries_left = ? WHERE id = ?"
    db.execute(sql, [TRIES if is_unclear else 0, id_])


def count_try(db: Database, id_: int) -> None:
    sql = "UPDATE questions SET server_tries_left = max(server_tries_left - 1, 0) WHERE id = ?"
    db.execute(sql, [id_])


def fetched(db: Database) -> set[tuple[str, int]]:
    """The sites and ids of the questions that the API gave, and not a file."""
    return set(db.execute("SELECT site, question_id FROM questions WHERE fetched"))


def sites(db: Database) -> list[str]:
    sql = f"SELECT DISTINCT site FROM questions INDEXED BY for_server WHERE {_MARKED}"
    return [site for (site,) in db.execute(sql)]


def next_for_server(db: Database, scope: Scope, news: bool, now: float, limit: int) -> list[Entry]:
    """`news` chooses between what was polled in the last day or added by a person, and the rest."""
    sql = f"""SELECT id FROM questions INDEXED BY for_server WHERE {_MARKED}
        AND site IN (SELECT value FROM json_each(:sites)) AND (:from_files OR {_SHOWN_BY_SITE})
        AND (:only = 'null' OR id IN (SELECT value FROM json_each(:only)))
        AND (awaits IN ('server', '') OR awaits = 'redraft' AND :without_writer)
        AND :news = (priority >= {log.FIRST_IN_QUEUE}
            OR origin = 'poll' AND seen_at >= :now - {NEWS_SECONDS})
        AND NOT deleted AND NOT closed AND retitled = ''
        AND EXISTS (SELECT 1 FROM bodies b WHERE b.id = questions.id)
        ORDER BY server_tries_left DESC,  -- one that it has failed on cannot hold up the rest
            awaits != 'server',  -- first those whose reports wait,
            priority DESC, confidence DESC, id  -- then in the queue's order
        LIMIT :limit"""
    values = scope._asdict() | {"sites": json.dumps(scope.sites), "only": json.dumps(scope.only)}
    found = db.execute(sql, values | {"now": now, "news": news, "limit": limit})
    return list(log.get_many(db, [id_ for (id_,) in found]))

"""The counts in the digest."""

from typing import Any, Literal

from sqlite_utils import Database

from storage import log

_STANDING = "undone_at IS NULL AND at >= ?"


def funnel(db: Database, since: float) -> dict[str, int]:
    """The questions first seen since then, and what became of those reviewed since then."""
    seen = """SELECT count(*) AS seen, total(report) AS reported
        FROM questions WHERE seen_at >= ? AND state != 'imported' AND origin != 'import'"""
    reviewed = f"""SELECT count(*) AS reviewed, total(action != 'reject') AS accepted,
            total(action != 'reject' AND retitled IN ('draft', 'close') AND NOT deleted) AS live,
            total(rolled_back) AS rolled_back
        FROM verdicts JOIN questions q ON q.id = question WHERE {_STANDING}"""
    rows = [row for sql in (seen, reviewed) for row in db.query(sql, [since])]
    return {name: int(value) for row in rows for name, value in row.items()}


def blame(db: Database, since: float) -> dict[str, int]:
    """Rejections of questions that needed no report, and of drafts that were poor."""
    sql = f"""SELECT total(reason IN ('fine', 'hopeless')), total(reason IN ('meaning', 'vague'))
        FROM verdicts WHERE {_STANDING}"""
    selector, generator = db.execute(sql, [since]).fetchone()
    return {"selector": int(selector), "generator": int(generator)}


def acceptance(db: Database, by: Literal["fault", "model"], since: float) -> dict[str, list[int]]:
    """[accepted or edited, reviewed] for each fault or model."""
    sql = f"""SELECT {by}, sum(action != 'reject'), count(*) FROM verdicts
        WHERE {_STANDING} GROUP BY 1 ORDER BY 3 DESC"""
    return {name: counts for name, *counts in db.execute(sql, [since])}


def daily(db: Database, since: float) -> dict[int, list[int]]:
    """[accepted or edited, reviewed] for each whole day after `since`."""
    sql = f"""SELECT CAST((at - ?) / 86400 AS INTEGER), sum(action != 'reject'), count(*)
        FROM verdicts WHERE {_STANDING} GROUP BY 1"""
    return {day: counts for day, *counts in db.execute(sql, [since, since])}


def worst_misses(db: Database, since: float, limit: int) -> list[log.Entry]:
    """The drafts that the model was surest of, among those rejected or rolled back."""
    where = f"""id IN (SELECT question FROM verdicts WHERE {_STANDING})
        AND (+state = 'rejected' OR rolled_back) ORDER BY confidence DESC LIMIT ?"""
    values: list[Any] = [since, limit]
    return log.select(db, where, values)

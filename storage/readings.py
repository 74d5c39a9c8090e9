"""A question's figures at each check, and the pairs of questions that `bot impact` compares."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlite_utils import Database

HOUR, DAY = 3600, 86400
# Each span in days, and how many seconds after its end a check is still on time
SPANS = {1: 4 * HOUR, 7: 18 * HOUR, 30: 3 * DAY}
BASELINE_WITHIN = HOUR  # an edit is measured from a reading at most this long before its verdict
MEASURES = ("answers", "score", "views", "closed", "deleted")
_ACCEPTS = "undone_at IS NULL AND action != 'reject'"
_UNPAIRED = f"{_ACCEPTS} AND v.id > coalesce((SELECT max(verdict) FROM pairs), 0)"
_WHOLE = "(deleted OR views IS NOT NULL)"  # of a reading
_IS_OLD = "q.origin != 'poll'"
# A card that the models or a reviewer would have closed is no fair partner for an edited one.
_FREE = """report AND NOT warned AND NOT EXISTS (SELECT 1 FROM pairs WHERE partner = q.id)
    AND NOT EXISTS (SELECT 1 FROM verdicts WHERE question = q.id AND undone_at IS NULL
        AND (action != 'reject' OR reason IN ('close', 'duplicate')))"""


@dataclass(frozen=True)
class Reading:
    answers: int
    score: int
    views: int | None
    closed: bool
    retitled: bool


@dataclass(frozen=True)
class Start:
    """A reading of an open question under its old title, from which its changes could count."""

    question: int
    site: str
    old: bool  # swept or added, not polled
    asked_at: int
    at: float
    views: int


def record(db: Database, id_: int, reading: Reading, now: float) -> None:
    sql = """REPLACE INTO readings
        VALUES (:id, :now, :answers, :score, :views, :closed, :retitled, FALSE)"""
    db.execute(sql, vars(reading) | {"id": id_, "now": now})


def record_deleted(db: Database, id_: int, at: float) -> None:
    db.execute("REPLACE INTO readings VALUES (?, ?, 0, 0, 0, TRUE, FALSE, TRUE)", [id_, at])


def forget(db: Database, id_: int, at: float) -> None:
    db.execute("DELETE FROM readings WHERE question = ? AND at = ?", [id_, at])


def was_retitled(db: Database, id_: int, at: float) -> bool:
    """By the last reading before that time."""
    sql = "SELECT retitled FROM readings WHERE question = ? AND at < ? ORDER BY at DESC LIMIT 1"
    return bool(db.execute(sql, [id_, at]).fetchone() == (1,))


def record_polled(db: Database, seconds: float) -> None:
    """What polls said of reported questions, from `seconds` before the oldest unpaired accept."""
    sql = f"""INSERT OR IGNORE INTO readings
        SELECT id, seen_at, answer_count, coalesce(score, 0), view_count, FALSE, FALSE, FALSE
        FROM questions INDEXED BY logged WHERE state != 'imported' AND origin = 'poll' AND report
        AND seen_at >= (SELECT min(at) FROM verdicts v WHERE {_UNPAIRED}) - ?"""
    db.execute(sql, [seconds])


_START = f"q.id, q.site, {_IS_OLD}, q.creation_date, r.at, r.views"
_CAN_START = "NOT (r.closed OR r.retitled) AND r.views IS NOT NULL AND q.creation_date IS NOT NULL"


def unpaired(db: Database) -> list[tuple[int, float, Start | None]]:
    """The accepts that no partner has been sought for: the verdict's id, its time and its start."""
    sql = f"""SELECT v.id, v.at, {_CAN_START}, {_START}
        FROM verdicts v JOIN questions q ON q.id = v.question
        LEFT JOIN readings r ON r.question = q.id AND r.at = (SELECT max(at) FROM readings
            WHERE question = q.id AND at BETWEEN v.at - {BASELINE_WITHIN} AND v.at)
        WHERE {_UNPAIRED} ORDER BY v.id"""
    rows = db.execute(sql)
    return [(id_, at, Start(*start) if usable else None) for id_, at, usable, *start in rows]


def left_alone(db: Database, edited: Start, seconds: float) -> list[Start]:
    """The readings, within `seconds` of the edited question's, of those that could be its partner.

    What became of a question after its reading must not count, or partners would be survivors.
    """
    sql = f"""SELECT {_START} FROM readings r INDEXED BY read_at
        CROSS JOIN questions q ON q.id = r.question
        WHERE r.at BETWEEN ? AND ? AND site = ? AND ({_IS_OLD}) = ? AND {_CAN_START} AND {_FREE}"""
    values = [edited.at - seconds, edited.at + seconds, edited.site, edited.old]
    return [Start(*row) for row in db.execute(sql, values)]


def free_cards(db: Database, site: str, old: bool, now: float) -> list[Start]:
    """As `left_alone`, but as the questions would read now if they had not changed."""
    sql = f"""SELECT id, site, :old, creation_date, :now, coalesce(view_count, 0) FROM questions q
        WHERE state IN ('open', 'rejected') AND site = :site AND ({_IS_OLD}) = :old
        AND (:old OR seen_at > :now - {30 * DAY}) AND creation_date IS NOT NULL
        AND NOT (closed OR deleted) AND retitled = '' AND {_FREE}"""
    return [Start(*row) for row in db.execute(sql, {"site": site, "old": old, "now": now})]


def with_accepted_partner(db: Database) -> list[int]:
    """The edited questions whose partners are among the unpaired accepts."""
    sql = f"""SELECT (SELECT question FROM verdicts WHERE id = verdict) FROM pairs
        WHERE partner IN (SELECT question FROM verdicts v WHERE {_UNPAIRED})"""
    return [id_ for (id_,) in db.execute(sql)]


def add_pair(db: Database, verdict: int, edited: Start | None, partner: Start | None) -> None:
    """A row without a partner says that none was found."""
    values = [edited and edited.at, partner and partner.question, partner and partner.at]
    db.execute("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?)", [verdict, *values])


def next_span_end(db: Database, id_: int, now: float) -> float | None:
    """When a pair next needs a reading of the question. That may be a little past, if it is due."""
    sql = """SELECT partner_start FROM pairs WHERE partner = :id UNION ALL
        SELECT start FROM pairs JOIN verdicts v ON v.id = verdict
        WHERE question = :id AND undone_at IS NULL AND partner IS NOT NULL"""
    last = f"SELECT max(at) FROM readings WHERE question = :id AND at <= :now AND {_WHOLE}"
    starts = [start for (start,) in db.execute(sql, {"id": id_})]
    if not starts:
        return None
    read_at = db.execute(last, {"id": id_, "now": now}).fetchone()[0] or 0
    ends = ((start + days * DAY, slack) for start in starts for days, slack in SPANS.items())
    return min((end for end, slack in ends if read_at < end and now <= end + slack), default=None)


@dataclass(frozen=True)
class Sums:
    """Over the pairs of one site, kind and week that share a `status`."""

    site: str
    old: bool
    week: str  # its Monday, in UTC
    status: str
    pairs: int
    # For each of `MEASURES`: the sums of the edited questions' changes, of their partners', and of
    # the squares of each pair's difference
    measures: list[tuple[float, float, float]]


def _ending(name: str, question: str, start: str) -> str:
    return f"""LEFT JOIN readings {name} ON {name}.question = {question} AND {name}.at = (
        SELECT min(at) FROM readings WHERE question = {question} AND {_WHOLE}
        AND at BETWEEN {start} + :span AND {start} + :span + :slack)"""


def _change(measure: str, side: str) -> str:
    """A deleted question has gained nothing, and counts as closed."""
    if measure in ("closed", "deleted"):
        return f"{side}1.{measure}"
    return f"iif({side}1.deleted, 0, {side}1.{measure} - {side}0.{measure})"


# A deleted question hides its title. Its edit counts unless it was seen not to have been made:
# otherwise only survivors could count as edited.
_WAS_EDITED = """iif(e1.deleted,
    coalesce((SELECT retitled FROM readings WHERE question = v.question AND NOT deleted
        AND at > v.at AND at < e1.at ORDER BY at DESC LIMIT 1), TRUE)
    OR EXISTS (SELECT 1 FROM suggested_edits s
        WHERE s.question = v.question AND s.verdict = v.id AND status != 'rejected'),
    e1.retitled)"""
# Only a partner that is still open can be edited. So its pair is left out only if the other
# question was open then too: otherwise the partners that remain would be closed too often.
_PARTNER_WAS_EDITED = f"""EXISTS (SELECT 1 FROM verdicts w
    WHERE question = p.partner AND {_ACCEPTS} AND at < c1.at AND (SELECT closed FROM readings r
        WHERE r.question = v.question AND r.at >= w.at ORDER BY r.at LIMIT 1) IS NOT TRUE)"""
_STATUS = f"""CASE
    WHEN p.verdict IS NULL THEN iif(:now <= v.at + :span + :slack, 'too_recent', 'not_on_time')
    WHEN p.start IS NULL THEN 'no_start'
    WHEN p.partner IS NULL THEN 'no_partner'
    WHEN e1.at IS NULL OR c1.at IS NULL THEN
        iif(:now <= max(p.start, p.partner_start) + :span + :slack, 'too_recent', 'not_on_time')
    WHEN NOT {_WAS_EDITED} THEN 'not_live'
    WHEN {_PARTNER_WAS_EDITED} THEN 'partner_edited'
    ELSE 'compared' END"""


def sums(db: Database, days: int, now: float) -> Iterator[Sums]:
    """Every accept that stands is in one of these. `e` is the edited question and `c` its partner,
    with 0 for the reading at the span's start and 1 for that at its end."""
    changes = (f"{_change(m, side)} AS {side}_{m}" for m in MEASURES for side in "ec")
    totals = (
        f"total(e_{m}), total(c_{m}), total((e_{m} - c_{m}) * (e_{m} - c_{m}))" for m in MEASURES
    )
    sql = f"""WITH changes AS MATERIALIZED (
            SELECT site, {_IS_OLD} AS old, {_STATUS} AS status, {", ".join(changes)},
                date(v.at, 'unixepoch', '-6 days', 'weekday 1') AS week
            FROM verdicts v JOIN questions q ON q.id = v.question
            LEFT JOIN pairs p ON p.verdict = v.id
            LEFT JOIN readings e0 ON e0.question = v.question AND e0.at = p.start
            LEFT JOIN readings c0 ON c0.question = p.partner AND c0.at = p.partner_start
            {_ending("e1", "v.question", "p.start")}
            {_ending("c1", "p.partner", "p.partner_start")}
            WHERE {_ACCEPTS})
        SELECT site, old, week, status, count(*), {", ".join(totals)}
        FROM changes GROUP BY site, old, week, status"""
    rows = db.execute(sql, {"span": days * DAY, "slack": SPANS[days], "now": now})
    for site, old, week, status, pairs, *figures in rows:
        measures = list(zip(figures[::3], figures[1::3], figures[2::3], strict=True))
        yield Sums(site, bool(old), week, status, pairs, measures)

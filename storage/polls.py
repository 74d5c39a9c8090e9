"""When each site was polled, and how it went. Their order is that of the rows, not the clock's."""

from sqlite_utils import Database

KEPT = 30_000  # polls: over a month of them at the usual rate


def record(db: Database, site: str, now: float, error: str = "") -> None:
    with db.atomic():
        newest = db.execute("INSERT INTO polls VALUES (?, ?, ?)", [site, now, error]).lastrowid or 0
        if not error:
            db.execute("DELETE FROM polls WHERE +site = ? AND rowid <= ?", [site, newest - KEPT])


def last_good(db: Database, site: str, before: float = float("inf")) -> float | None:
    sql = """SELECT at FROM polls WHERE +site = ? AND +at < ? AND error = ''
        ORDER BY rowid DESC LIMIT 1"""
    row = db.execute(sql, [site, before]).fetchone()
    return float(row[0]) if row else None


def first(db: Database) -> float | None:
    """When the oldest poll that is kept was made, good or not."""
    row = db.execute("SELECT at FROM polls ORDER BY rowid LIMIT 1").fetchone()
    return float(row[0]) if row else None


def last_error(db: Database, site: str) -> str:
    """The newest poll's error, if it had one."""
    sql = "SELECT error FROM polls WHERE +site = ? ORDER BY rowid DESC LIMIT 1"
    row = db.execute(sql, [site]).fetchone()
    return str(row[0]) if row else ""


def good_times(db: Database, site: str, since: float, until: float) -> list[float]:
    """Times of the good polls in that span, after the last one before it."""
    sql = "SELECT at FROM polls WHERE site = ? AND at BETWEEN ? AND ? AND error = '' ORDER BY at"
    return [at for (at,) in db.execute(sql, [site, last_good(db, site, since) or since, until])]

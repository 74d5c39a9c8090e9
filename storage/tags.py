"""The tags that a site is known to have: those on logged questions, and those looked up."""

from sqlite_utils import Database

NEWEST = 10_000  # questions of a site, whose tags are counted


def looked_up(db: Database, site: str) -> dict[str, str]:
    """The site's name for each tag that it was asked about. A synonym has another."""
    sql = """SELECT substr(name, length(:prefix) + 1), json_extract(value, '$.name') FROM facts
        WHERE name > :prefix AND name < :prefix || char(0x10FFFF)"""
    return {tag: name for tag, name in db.execute(sql, {"prefix": f"tag:{site} "}) if name}


def containing(db: Database, site: str, part: str) -> list[str]:
    """The tags of the site's newest questions that contain `part`, the most used first."""
    newest = "SELECT tags FROM questions WHERE site = :site ORDER BY question_id DESC"
    sql = f"""SELECT value FROM ({newest} LIMIT {NEWEST}), json_each(tags) WHERE instr(value, :part)
        GROUP BY value ORDER BY count(*) DESC, value"""
    return [tag for (tag,) in db.execute(sql, {"site": site, "part": part})]

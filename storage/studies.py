"""Blind studies and their ratings."""

import json
from dataclasses import asdict, dataclass

from sqlite_utils import Database

from storage.database import StorageError, writing

Answers = dict[str, str]  # by criterion


@dataclass(frozen=True)
class Item:
    """What a rater is shown at one time: a question, and one or two titles for it."""

    tags: str
    body: str
    systems: list[str]  # whose each title is, which raters never see
    titles: list[str]


@dataclass(frozen=True)
class Study:
    name: str
    protocol: str
    items: list[Item]


@dataclass(frozen=True)
class Rating:
    item: int  # its place in the study
    rater: str
    kind: str  # person or model
    answers: Answers


def check_name_is_free(db: Database, name: str) -> None:
    if db.execute("SELECT 1 FROM studies WHERE name = ?", [name]).fetchone():
        raise StorageError(f"a study named {name} exists already; choose another name")


def create(db: Database, study: Study) -> None:
    items = json.dumps([asdict(item) for item in study.items])
    with writing(db):
        check_name_is_free(db, study.name)
        db.execute("INSERT INTO studies VALUES (?, ?, ?)", [study.name, study.protocol, items])


def load(db: Database, name: str) -> Study:
    row = db.execute("SELECT protocol, items FROM studies WHERE name = ?", [name]).fetchone()
    if not row:
        known = ", ".join(name for (name,) in db.execute("SELECT name FROM studies")) or "none"
        raise StorageError(f"there is no study named {name}; studies here: {known}")
    return Study(name, row[0], [Item(**item) for item in json.loads(row[1])])


def rate(db: Database, name: str, rating: Rating) -> None:
    values = [name, rating.item, rating.rater, rating.kind, json.dumps(rating.answers)]
    db.execute("INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?)", values)


def ratings(db: Database, name: str) -> list[Rating]:
    rows = db.execute("SELECT item, rater, kind, answers FROM ratings WHERE study = ?", [name])
    return [Rating(item, rater, kind, json.loads(answers)) for item, rater, kind, answers in rows]

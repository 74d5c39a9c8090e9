"""Question vectors, and their sign bits packed in blocks so that a million load at once."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

BLOCK = 2048  # questions


def last_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()[0])


def missing(db: Database) -> int:
    sql = "SELECT count(*) FROM questions WHERE id > ?"
    return int(db.execute(sql, [last_id(db)]).fetchone()[0])


def append(db: Database, vectors: Sequence[tuple[int, bytes]], ids: bytes, signs: bytes) -> None:
    """`ids` holds eight bytes for each vector."""
    with db.atomic():
        db.conn.executemany("INSERT INTO vectors VALUES (?, ?)", vectors)
        sql = "SELECT id, ids, signs FROM vector_blocks ORDER BY id DESC LIMIT 1"
        last = db.execute(sql).fetchone()
        block = (None, ids, signs)
        if last and len(last[1]) < BLOCK * 8:
            block = (last[0], last[1] + ids, last[2] + signs)
        db.execute("INSERT OR REPLACE INTO vector_blocks VALUES (?, ?, ?)", block)


def blocks(db: Database, first: int) -> list[tuple[int, bytes, bytes]]:
    return db.execute("SELECT * FROM vector_blocks WHERE id >= ? ORDER BY id", [first]).fetchall()


def get(db: Database, ids: Sequence[int]) -> list[tuple[int, bytes]]:
    sql = "SELECT * FROM vectors WHERE id IN (SELECT value FROM json_each(?))"
    return db.execute(sql, [json.dumps(ids)]).fetchall()


def clear(db: Database) -> None:
    with db.atomic():
        db.execute("DELETE FROM vectors")
        db.execute("DELETE FROM vector_blocks")

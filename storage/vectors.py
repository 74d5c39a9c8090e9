"""Each model's question vectors, and their sign bits in blocks so that a million load at once."""

import json
from collections.abc import Sequence

from sqlite_utils import Database

BLOCK = 2048  # questions
ID_BYTES = 8


def last_id(db: Database, model: int) -> int:
    sql = "SELECT coalesce(max(id), 0) FROM vectors WHERE model = ?"
    return int(db.execute(sql, [model]).fetchone()[0])


def missing(db: Database, model: int) -> int:
    sql = "SELECT count(*) FROM questions WHERE id > ?"
    return int(db.execute(sql, [last_id(db, model)]).fetchone()[0])


def append(
    db: Database, model: int, vectors: Sequence[tuple[int, bytes]], ids: bytes, signs: bytes
) -> None:
    with db.atomic():
        db.conn.executemany("INSERT INTO vectors VALUES (?, ?, ?)", [(model, *v) for v in vectors])
        sql = "SELECT id, ids, signs FROM vector_blocks WHERE model = ? ORDER BY id DESC LIMIT 1"
        last = db.execute(sql, [model]).fetchone()
        block = (None, ids, signs)
        if last and len(last[1]) < BLOCK * ID_BYTES:
            block = (last[0], last[1] + ids, last[2] + signs)
        db.execute("INSERT OR REPLACE INTO vector_blocks VALUES (?, ?, ?, ?)", [*block, model])


def blocks(db: Database, model: int, first: int) -> list[tuple[int, bytes, bytes]]:
    sql = "SELECT id, ids, signs FROM vector_blocks WHERE model = ? AND id >= ? ORDER BY id"
    return db.execute(sql, [model, first]).fetchall()


def get(db: Database, model: int, ids: Sequence[int]) -> list[tuple[int, bytes]]:
    sql = """SELECT id, vector FROM vectors
        WHERE model = ? AND id IN (SELECT value FROM json_each(?))"""
    return db.execute(sql, [model, json.dumps(ids)]).fetchall()

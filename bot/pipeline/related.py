"""Related questions, from the encoder's vector of every stored question."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlite_utils import Database

from bot.entries import as_question
from bot.pipeline import nearest
from bot.pipeline.nearest import Array
from bot.reports.wording import safe_url, shown_title
from model.questions.question import Question
from storage import facts, log, vectors
from storage.database import writing

if TYPE_CHECKING:
    from model.drafting.drafter import Drafter

SHOWN = 3
BATCH = 256


class Index:
    """Questions are indexed in the order of their ids, so the highest one marks the progress."""

    def __init__(self, drafter: "Drafter") -> None:
        self.drafter = drafter
        self._forget()

    def _forget(self) -> None:
        self.ids = np.zeros(0, np.int64)
        self.columns = np.zeros((0, 0), np.uint64)
        self.block, self.settled = 0, 0  # the last block read, and how many ids come before it

    def _is_current(self, db: Database) -> bool:
        return bool(facts.get(db, "indexed by") == self.drafter.encoder_version)

    def add(self, db: Database, found: dict[int, Array | None]) -> None:
        """Append those of the vectors that carry on from the last one indexed."""
        with writing(db):
            if not self._is_current(db):  # another model's vectors cannot be compared with ours
                vectors.clear(db)
                self._forget()
                facts.put(db, "indexed by", self.drafter.encoder_version)
            ids = []
            for id_ in log.ids_after(db, vectors.last_id(db), len(found)):
                if id_ not in found:
                    break
                ids.append(id_)
            if ids:
                blank = np.zeros(self.drafter.vector_width, np.float32)
                rows = nearest.compact(
                    np.stack([blank if (v := found[i]) is None else v for i in ids])
                )
                stored = [(id_, row.tobytes()) for id_, row in zip(ids, rows, strict=True)]
                vectors.append(
                    db, stored, np.array(ids, np.int64).tobytes(), nearest.signs(rows).tobytes()
                )

    def catch_up(self, db: Database) -> Iterator[int]:
        """Index what is missing, a batch at each step, yielding the batch's size."""
        self.add(db, {})
        while entries := log.after(db, vectors.last_id(db), BATCH):
            found = self.drafter.embed([as_question(db, entry) for entry in entries])
            self.add(db, {entry.id: vector for entry, vector in zip(entries, found, strict=True)})
            yield len(entries)

    def _refresh(self, db: Database) -> None:
        blocks = vectors.blocks(db, self.block)
        if not blocks or self.settled + sum(len(b[1]) // 8 for b in blocks) == len(self.ids):
            return
        ids = np.frombuffer(b"".join(block[1] for block in blocks), np.int64)
        signs = np.frombuffer(b"".join(block[2] for block in blocks), np.uint64)
        columns = signs.reshape(len(ids), -1).T
        kept = self.columns[:, : self.settled].reshape(len(columns), -1 if self.settled else 0)
        self.columns = np.ascontiguousarray(np.concatenate([kept, columns], 1))
        self.ids = np.concatenate([self.ids[: self.settled], ids])
        self.block, self.settled = blocks[-1][0], len(self.ids) - len(blocks[-1][1]) // 8

    def related(self, db: Database, vector: Array | None, asked: Question) -> list[dict[str, Any]]:
        if vector is None or not self._is_current(db):
            return []
        self._refresh(db)
        if not len(self.ids):
            return []
        near = vectors.get(db, self.ids[nearest.shortlist(self.columns, vector)].tolist())
        if not near:  # another process is rebuilding the index
            return []
        rows = np.frombuffer(b"".join(row for _, row in near), np.int8).reshape(len(near), -1)
        scores = nearest.cosines(rows, vector)
        found: list[dict[str, Any]] = []
        for i in np.argsort(-scores):
            if len(found) == SHOWN or scores[i] <= 0:
                break
            entry = log.get(db, near[i][0])
            itself = entry.question_id == asked.question_id and asked.site in ("", entry.site)
            if not itself and not entry.deleted:
                title = shown_title(entry.current_title or entry.title)
                similarity = round(float(scores[i]), 3)
                found.append(
                    {"title": title, "link": safe_url(entry.link), "similarity": similarity}
                )
        return found

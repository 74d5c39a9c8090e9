"""Related questions, from the encoder's vector of every stored question."""

import threading
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np
from sqlite_utils import Database

from bot.entries import as_question
from bot.pipeline import nearest
from bot.pipeline.nearest import Array
from bot.reports.links import safe_url
from bot.reports.wording import shown_title
from model.questions.question import Question
from model.questions.sites import PRIVATE, is_public
from storage import log, vectors
from storage.database import writing
from storage.log import Related

if TYPE_CHECKING:
    from model.drafting.drafter import Drafter

SHOWN = 3
LEAST_SIMILARITY = 0.5  # below this, real pairs seldom share more than a language
BATCH = 256


class Index:
    """Questions are indexed in the order of their ids, so the highest one marks the progress."""

    def __init__(self, drafter: "Drafter") -> None:
        self.drafter, self.model = drafter, drafter.encoder_version
        self.ids = np.zeros(0, np.int64)
        self.columns = np.zeros((0, 0), np.uint64)
        self.block, self.settled = 0, 0  # the last block read, and how many ids come before it
        self.reading = threading.Lock()

    def add(self, db: Database, found: dict[int, Array | None]) -> None:
        """Append those of the vectors that carry on from the last one indexed."""
        with writing(db):
            following = log.ids_after(db, vectors.last_id(db, self.model), len(found))
            if ids := list(takewhile(found.__contains__, following)):
                blank = np.zeros(self.drafter.vector_width, np.float32)
                rows = nearest.compact(
                    np.stack([blank if (v := found[i]) is None else v for i in ids])
                )
                stored = [(id_, row.tobytes()) for id_, row in zip(ids, rows, strict=True)]
                packed = np.array(ids, np.int64).tobytes(), nearest.signs(rows).tobytes()
                vectors.append(db, self.model, stored, *packed)

    def catch_up(self, db: Database) -> Iterator[int]:
        """Index what is missing, a batch at each step, yielding the batch's size."""
        while entries := log.after(db, vectors.last_id(db, self.model), BATCH):
            found = self.drafter.embed([as_question(db, entry) for entry in entries])
            self.add(db, {entry.id: vector for entry, vector in zip(entries, found, strict=True)})
            yield len(entries)

    def _refresh(self, db: Database) -> None:
        """Read the blocks that are new, and the last one again, since it may have grown."""
        blocks = vectors.blocks(db, self.model, self.block)
        sizes = [len(ids) // vectors.ID_BYTES for _, ids, _ in blocks]
        if not blocks or self.settled + sum(sizes) == len(self.ids):
            return
        ids = np.frombuffer(b"".join(block[1] for block in blocks), np.int64)
        signs = np.frombuffer(b"".join(block[2] for block in blocks), np.uint64)
        columns = signs.reshape(len(ids), -1).T
        kept = self.columns[:, : self.settled].reshape(len(columns), -1 if self.settled else 0)
        self.columns = np.ascontiguousarray(np.concatenate([kept, columns], 1))
        self.ids = np.concatenate([self.ids[: self.settled], ids])
        self.block, self.settled = blocks[-1][0], len(self.ids) - sizes[-1]

    def related(self, db: Database, vector: Array | None, asked: Question) -> list[Related]:
        if vector is None:
            return []
        with self.reading:
            self._refresh(db)
            ids, columns = self.ids, self.columns
        if not len(ids):
            return []
        near = vectors.get(db, self.model, ids[nearest.shortlist(columns, vector)].tolist())
        rows = np.frombuffer(b"".join(row for _, row in near), np.int8).reshape(len(near), -1)
        scores = nearest.cosines(rows, vector)
        found: list[Related] = []
        for i in np.argsort(-scores):
            if len(found) == SHOWN or scores[i] < LEAST_SIMILARITY:
                break
            entry = log.get(db, near[i][0])
            itself = entry.question_id == asked.question_id and asked.site in ("", entry.site)
            # A public question's report goes to channels, where a private title must not.
            withheld = entry.site.startswith(f"{PRIVATE} ") and is_public(asked.site)
            if not itself and not withheld and not entry.deleted:
                title = shown_title(entry.current_title or entry.title)
                found.append(Related(title, safe_url(entry.link), round(float(scores[i]), 3)))
        return found

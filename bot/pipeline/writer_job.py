"""The writer's job, apart from polling. The writer may be installed, break or go at any time."""

import logging
import time
from dataclasses import replace
from pathlib import Path

from sqlite_utils import Database

from bot.errors import EXPECTED, describe
from bot.home import Home
from bot.pipeline.drafting import Drafting
from model.drafting.drafter import Drafter
from model.text.visible import one_line
from storage import drafts, facts
from storage.database import writing
from storage.states import Role

RETRY_AFTER = 600  # seconds after a failure
logger = logging.getLogger("bot")


class WriterJob:
    def __init__(self, home: Home, drafting: Drafting) -> None:
        self.home, self.drafting = home, drafting
        self.writer: Drafter | None = None
        self.retry_at = 0.0

    def _announce(self, db: Database, version: str) -> None:
        serving = facts.SERVING.get(db)
        with writing(db):
            if version:
                drafts.offer_to_writer(db, version)
            if serving.writer != version:
                now = self.home.clock.now()
                facts.SERVING.put(db, replace(serving, writer=version, writer_since=now))
            facts.MODEL_FAILURE.put(db, "", Role.WRITER)

    def _draft(self, db: Database, folder: Path) -> None:
        if not self.writer or self.writer.folder != folder:
            self.writer = None  # so that two are never in memory
            self.writer = writer = self.home.drafter(folder)
            self._announce(db, writer.version)
            logger.info("the writer %s serves, on %s", writer.version, writer.provider)
        batches = list(self.drafting.with_writer(db, self.writer))
        if batches:
            logger.info(
                "the writer read %d, and reported %d", *map(sum, zip(*batches, strict=True))
            )

    def run(self) -> None:
        """Draft all that awaits the writer. If it fails, the small model's drafts go out."""
        folder = self.home.writer_folder()
        with self.home.connect() as db:
            if folder is None:
                self.writer = None
                if facts.SERVING.get(db).writer or facts.MODEL_FAILURE.get(db, Role.WRITER):
                    self._announce(db, "")
            elif time.monotonic() >= self.retry_at:
                try:
                    self._draft(db, folder)
                except Exception as error:  # ONNX Runtime's errors share no base class
                    known = isinstance(error, EXPECTED)
                    cause = one_line(describe(error) if known else repr(error))[:300]
                    self.writer, self.retry_at = None, time.monotonic() + RETRY_AFTER
                    facts.MODEL_FAILURE.put(db, cause, Role.WRITER)
                    logger.error("the writer failed, so the small model serves: %s", cause)
                    self.drafting.release_held_back(db)

"""Everything that one installation of the bot works with."""

import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sqlite_utils import Database

from bot.clock import Clock
from bot.config import Config, load
from bot.errors import BotError
from model.drafting.manifest import SHIPPED, holds_writer
from model.errors import ModelError
from model.writer import store
from storage.database import connect

if TYPE_CHECKING:
    from model.drafting.cluster import AnyDrafter
    from model.drafting.drafter import Drafter

API_URL = "https://api.stackexchange.com"


class Busy(BotError):
    pass


@dataclass(frozen=True)
class Home:
    folder: Path
    config: Config
    api_url: str = API_URL
    api_key: str = field(default="", repr=False)
    clock: Clock = field(default_factory=Clock)

    @classmethod
    def from_environment(cls) -> "Home":
        named = os.environ.get("BOT_HOME")
        if not named:
            from platformdirs import user_data_dir

            named = user_data_dir("retitle", appauthor=False)
        folder = Path(named).expanduser()
        if folder.is_dir() and folder.stat().st_mode & stat.S_ISGID:
            os.umask(0o007)  # a shared home: the daemon must be able to write what we make
        url = (os.environ.get("BOT_API_URL") or API_URL).rstrip("/")
        if not url.startswith(("http://", "https://")):
            raise BotError(f"BOT_API_URL must be a scheme and host, like {API_URL}")
        key = os.environ.get("BOT_API_KEY", "").strip()
        return cls(folder, load(folder / "config.toml"), url, key)

    @property
    def database(self) -> Path:
        return self.folder / "retitle.db"

    def connect(self) -> AbstractContextManager[Database]:
        return connect(self.database)

    def _configured_model(self, writer: bool) -> Path | None:
        """The folder in `model.path`, if it holds a model of that size."""
        if not self.config.model.path:
            return None
        folder = self.folder / Path(self.config.model.path).expanduser()
        return folder if holds_writer(folder) == writer else None

    def small_folder(self) -> Path:
        return self._configured_model(writer=False) or SHIPPED

    def writer_folder(self) -> Path | None:
        """None if the small model serves."""
        if not self.config.model.writer:
            return None
        return self._configured_model(writer=True) or store.installed()

    def has_older_writer(self) -> bool:
        """Whether `bot model get` would put a newer writer in the place of the one that serves."""
        try:
            return not self._configured_model(writer=True) and store.is_older(self.writer_folder())
        except ModelError:  # model.path is at fault, which whoever opens it will say
            return False

    def names_model(self, folder: Path) -> bool:
        """Whether `model.path` leads to this folder, however it is spelled."""
        path = self.config.model.path
        return bool(path) and (self.folder / Path(path).expanduser()).resolve() == folder.resolve()

    def best_folder(self) -> Path:
        return self.writer_folder() or self.small_folder()

    def drafter(self, folder: Path | None = None) -> "Drafter":
        """The model in a folder; by default, the small one."""
        from model.drafting.drafter import Drafter  # most commands never load a model

        model = self.config.model
        return Drafter(folder or self.small_folder(), model.device, model.refused_words)

    def drafter_on(self, ray: str, folder: Path) -> "AnyDrafter":
        """On the Ray cluster at that address or, with none, on this machine."""
        from model.drafting.cluster import ClusterDrafter

        model = self.config.model
        if ray:
            return ClusterDrafter(ray, folder, model.device, model.refused_words)
        return self.drafter(folder)

    @contextmanager
    def lock(self, name: str = "poller", patience: float = 1) -> Iterator[None]:
        """Held by the one process in that role. The system drops it when that process dies."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / f"{name}.lock", timeout=patience)
        try:
            lock.acquire()
        except Timeout:
            raise Busy(f"another {name} is running in {self.folder}; stop it first") from None
        try:
            yield
        finally:
            lock.release()

    def poller_is_running(self) -> bool:
        """The test is to take the poller's lock, so callers take turns, not to see each other."""
        try:
            with self.lock("probe", patience=10), self.lock(patience=0):
                return False
        except Busy:
            return True

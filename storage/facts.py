"""Small values that every process must agree on, each with its type."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
from sqlite_utils import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """`of` tells apart the values for different sites, channels or reviewers."""

    name: str
    kind: type[T]
    default: T

    def get(self, db: Database, of: str = "") -> T:
        row = db.execute("SELECT value FROM facts WHERE name = ?", [f"{self.name}:{of}"]).fetchone()
        return msgspec.json.decode(row[0], type=self.kind) if row else self.default

    def put(self, db: Database, value: T, of: str = "") -> None:
        text = msgspec.json.encode(value).decode()
        db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [f"{self.name}:{of}", text])

    def clear(self, db: Database) -> None:
        """Forget all of its values."""
        db.execute("DELETE FROM facts WHERE instr(name, ?) = 1", [f"{self.name}:"])


@dataclass(frozen=True)
class Pause:
    since: float = 0
    seconds: float = 0

    def left(self, now: float) -> float:
        """A pause that has yet to begin was set by a wrong clock, and binds nobody."""
        return max(self.since + self.seconds - now, 0) if now >= self.since - 1 else 0


@dataclass(frozen=True)
class Quota:
    left: int = 0
    of: int | None = None
    at: float = 0  # 0 until the API has told it


@dataclass(frozen=True)
class Cursor:
    """How far a walk along a site's questions has come."""

    start: int = 0  # the creation date from which to read; 0 before the first poll
    confirmed: bool = False  # whether the API's clock has borne `start` out
    pages: tuple[int, ...] = ()  # the first id of each full page read within the second `start`
    failures: int = 0  # polls in a row that met unreadable questions here


@dataclass(frozen=True)
class SweepCursor:
    """The next page of a sweep, which goes by score until `until` is set, and then by date."""

    page: int = 1
    max_score: int | None = None
    until: int | None = None  # the latest creation date
    left: tuple[int, ...] = ()  # ids on the page before, for which the limit left no room
    ended_at: float = 0  # when the last page was read, if the sweep has not started over


@dataclass(frozen=True)
class Lookup:
    at: float
    question: str  # as JSON; `null` if the API lacked it


@dataclass(frozen=True)
class Filter:
    """The API's id for the set of fields that we ask for."""

    id: str = ""  # empty if the API would not make one
    asked_at: float = 0


@dataclass(frozen=True)
class Tag:
    """What a site makes of a tag in the config."""

    name: str = ""  # the site's own name for it; empty if no question has it
    checked_at: float = 0
    confirmed: bool = False  # whether the API's tag methods gave that name


@dataclass(frozen=True)
class Poller:
    """The polling process's circumstances, so that health does not depend on who asks."""

    keyed: bool = False
    interval: float = 0


@dataclass(frozen=True)
class Serving:
    """The small model of the process that drafts."""

    small: str = ""  # its version
    encoder: int = 0  # whose vectors are the index
    provider: str = ""
    note: str = ""  # why CUDA is not in use


@dataclass(frozen=True)
class WriterStatus:
    """The writer, as the process that drafts last found it."""

    version: str = ""  # empty if there is none
    since: float = 0
    provider: str = ""  # empty until it has been loaded
    note: str = ""  # why CUDA is not in use
    failure: str = ""
    built_at: float = 0  # a repair changes this


@dataclass(frozen=True)
class ServerStatus:
    """The operator's model server, as it was last found."""

    failure: str = ""
    pause: Pause = Pause()  # that it asked for


@dataclass(frozen=True)
class DailyCount:
    day: int = 0  # in UTC, since 1970
    count: int = 0

    def on(self, now: float) -> int:
        return self.count if self.day == now // 86400 else 0

    def plus(self, more: int, now: float) -> "DailyCount":
        return DailyCount(int(now // 86400), self.on(now) + more)


@dataclass(frozen=True)
class ChannelState:
    off: bool = False
    pause: Pause = Pause()


CURSOR = Fact("cursor", Cursor, Cursor())  # of a site
SECOND_LOOK = Fact("second look", Cursor, Cursor())  # of a site
SWEEP = Fact("sweep", SweepCursor, SweepCursor())  # of a site and a search
UNREAD = Fact[list[int]]("unread", list[int], [])  # of a site: ids that a poll had to pass over
TAG = Fact("tag", Tag, Tag())  # of a site and a tag
LOOKUPS = Fact[dict[int, Lookup]]("lookups", dict[int, Lookup], {})  # of a site: the latest, by id
FILTER = Fact("filter", Filter, Filter())
QUOTA = Fact("quota", Quota, Quota())  # of a quota's name
API_PAUSE = Fact("api pause", Pause, Pause())  # of a quota's name, or of every caller
API_TIME = Fact("api time", float, 0.0)  # the API's clock at the last poll
POLLER = Fact("poller", Poller, Poller())
SERVING = Fact("serving", Serving, Serving())
SMALL_FAILURE = Fact("small failure", str, "")
WRITER = Fact("writer", WriterStatus, WriterStatus())
SERVER = Fact("server", ServerStatus, ServerStatus())  # of its model's version
SERVER_USE = Fact("server use", DailyCount, DailyCount())  # the questions sent to it
FOLLOWED_UP = Fact("followed up", float, 0.0)
CHANNEL = Fact("channel", ChannelState, ChannelState())  # of a channel
REVIEWER_TAGS = Fact[list[str]]("reviewer tags", list[str], [])  # of a reviewer
SERVED_AT = Fact("served at", str, "")  # the address on this host of the last server started
HOME_ID = Fact("home id", str, "")  # random, and no secret


def quota_name(keyed: bool) -> str:
    """Callers without a key share one quota, and those with a key another."""
    return "key" if keyed else "no key"

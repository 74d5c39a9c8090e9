"""The API's quota and pauses. They live in the database, so they bind every process."""

from enum import Enum

from sqlite_utils import Database

from bot.home import Home
from storage import facts
from storage.facts import Pause, Quota

KEYLESS, KEYED = 300, 10_000  # requests a day, until the API says otherwise
POLLING_SHARE = 0.4  # of the quota; the rest is for further pages, outcomes and reviewers
RESERVE = 0.1  # of the quota, which is kept for polls' further pages
RETRY = 3600  # when the quota resets is not documented, so ask again each hour
LONGEST_PAUSE = DAY = 86400


class Purpose(Enum):
    """What a request other than a poll is for. Each leaves this share of the quota to those above
    it, besides what the polls need."""

    REVIEW = 0.0  # whether cards are fresh, and which have a pending edit
    EDITS = 0.15  # the outcomes of accepted edits and their partners, and sweeps
    OUTCOMES = 0.3  # those of all other cards
    SEARCH = 0.5  # for likely duplicates


def pause_left(db: Database, keyed: bool, now: float) -> float:
    """Seconds until a caller with a key, or one without, may ask again."""
    return max(facts.API_PAUSE.get(db, of).left(now) for of in ("", facts.quota_name(keyed)))


class Allowance:
    """What this process may still ask of the API."""

    def __init__(self, home: Home, db: Database) -> None:
        self.home, self.db, self.keyed = home, db, bool(home.api_key)
        self.name = facts.quota_name(self.keyed)

    def pause(self, seconds: float, everyone: bool) -> None:
        """A back-off binds everyone; a spent quota binds only those who share it."""
        of, now = "" if everyone else self.name, self.home.clock.now()
        seconds = max(min(seconds, LONGEST_PAUSE), facts.API_PAUSE.get(self.db, of).left(now))
        facts.API_PAUSE.put(self.db, Pause(now, seconds), of)

    def pause_left(self) -> float:
        return pause_left(self.db, self.keyed, self.home.clock.now())

    def record(self, left: int, of: int | None) -> None:
        facts.QUOTA.put(self.db, Quota(left, of, self.home.clock.now()), self.name)
        if left <= 0:
            self.pause(RETRY, everyone=False)

    def _left(self) -> int | None:
        """None if the API has not told it lately."""
        quota = facts.QUOTA.get(self.db, self.name)
        return quota.left if 0 <= self.home.clock.now() - quota.at <= RETRY else None

    def _daily(self) -> int:
        told = facts.QUOTA.get(self.db, self.name).of
        return max(told or (KEYED if self.keyed else KEYLESS), KEYLESS)

    def _rest_of_day(self) -> float:
        return DAY - self.home.clock.now() % DAY

    def _usual_interval(self) -> float:
        config = self.home.config
        affordable = DAY * len(config.sites) / (self._daily() * POLLING_SHARE)
        return max(config.api.poll_minutes * 60, affordable)

    def _kept_for_polls(self) -> float:
        """Enough to poll as usual until midnight UTC, if a poller shares this quota."""
        poller = facts.POLLER.get(self.db)
        sites = len(self.home.config.sites) if poller.interval and poller.keyed == self.keyed else 0
        polls = sites * self._rest_of_day() / self._usual_interval()
        return polls + RESERVE * self._daily()

    def can_spare(self, purpose: Purpose = Purpose.REVIEW) -> bool:
        left = self._left()
        return left is None or left > self._kept_for_polls() + purpose.value * self._daily()

    def poll_interval(self) -> float:
        """Seconds between polls. Other programs at this address may be spending the quota too, so
        what is left must also last until midnight UTC."""
        if (left := self._left()) is None:
            return self._usual_interval()
        stretched = self._rest_of_day() * len(self.home.config.sites) / max(left, 1)
        return max(self._usual_interval(), min(stretched, RETRY))

"""The API's quota and pauses. They live in the database, so they bind every process."""

from sqlite_utils import Database

from bot.home import Home
from storage import facts
from storage.facts import Pause, Quota

KEYLESS, KEYED = 300, 10_000  # requests a day, until the API says otherwise
POLLING_SHARE = 0.4  # of the quota; the rest is for further pages, outcomes and reviewers
RESERVE = 0.1  # of the quota, which only polls may use
RETRY = 3600  # when the quota resets is not documented, so ask again each hour
LONGEST_PAUSE = DAY = 86400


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

    def can_spare(self) -> bool:
        """Whether quota is left for work other than polling."""
        left = self._left()
        return left is None or left > RESERVE * self._daily()

    def poll_interval(self) -> float:
        """Seconds between polls. Other programs at this address may be spending the quota too, so
        what is left must also last until midnight UTC."""
        config, left = self.home.config, self._left()
        affordable = DAY * len(config.sites) / (self._daily() * POLLING_SHARE)
        if left is not None:
            rest_of_day = DAY - self.home.clock.now() % DAY
            affordable = max(affordable, min(rest_of_day * len(config.sites) / max(left, 1), RETRY))
        return max(config.api.poll_minutes * 60, affordable)

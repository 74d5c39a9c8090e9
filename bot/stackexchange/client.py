"""The one adapter around stackapi. Back-off and quota live in the database, for all processes."""

import gzip
import json
import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import requests
import stackapi.stackapi
from sqlite_utils import Database

from bot import http
from bot.errors import BotError
from bot.home import Home
from bot.reports.wording import duration
from model.questions.question import Question
from model.questions.readers.rows import Skip, to_question
from storage import facts

PAGE_SIZE = 100
QUOTA_RETRY = 3600  # when the quota resets is not documented, so ask again each hour

# stackapi has no timeouts, headers or hooks. It does hand `proxy` to `requests.get` untouched,
# so each client passes its own transport there.
stackapi.stackapi.requests = SimpleNamespace(
    get=lambda url, params, proxies: proxies(url, params),
    compat=requests.compat,
    exceptions=requests.exceptions,
)


class ApiError(BotError):
    pass


class _Library(stackapi.StackAPI):  # type: ignore[misc]
    def fetch(self, endpoint: str, **arguments: Any) -> Any:
        # The constructor asks for the list of sites, which would cost quota.
        return {"items": []} if endpoint == "sites" else super().fetch(endpoint, **arguments)


@dataclass(frozen=True)
class Page:
    questions: list[Question]
    has_more: bool
    unreadable: int  # items that are not questions as the API documents them


class Client:
    def __init__(self, home: Home, db: Database, patience: float = 60, timeout: float = 0) -> None:
        """A back-off of up to `patience` seconds is waited out; a longer one is an error."""
        self.home, self.db, self.patience = home, db, patience
        self.timeout = timeout or home.config.api.timeout_seconds
        # A reviewer without the daemon's key has a quota apart, which must not stop the daemon.
        self.apart = " without key" if not home.api_key and facts.get(db, "keyed") else ""
        self.server_time = math.inf
        self.session = http.new_session()
        in_url = home.config.api.key_in_url
        if home.api_key and not in_url:
            self.session.headers["Authorization"] = f"Bearer {home.api_key}"
        self.library = _Library(
            base_url=home.api_url,
            key=home.api_key if in_url else None,
            max_pages=1,
            page_size=PAGE_SIZE,
            proxy=self._get,
        )

    def _pause(self, seconds: float, whose: str = "") -> None:
        name, until = f"not_before{whose}", self.home.clock.now() + seconds
        facts.put(self.db, name, max(until, facts.get(self.db, name, 0)))

    def _wait(self) -> None:
        clock, names = self.home.clock, ("not_before", f"not_before{self.apart}")
        while (left := max(facts.get(self.db, name, 0) for name in names) - clock.now()) > 0:
            if left > self.patience or clock.stopping.is_set():
                raise ApiError(f"the API asked for a pause; it ends in {duration(left)}")
            clock.sleep(left)

    def _refusal(self, response: requests.Response, reply: dict[str, Any]) -> ApiError:
        message = " ".join(str(reply.get("error_message", "")).split())
        if self.home.api_key:
            message = message.replace(self.home.api_key, "[key]")
        told = re.search(r"available in (\d{1,6}) seconds", message)
        asked = http.retry_after(response, self.home.clock.now())
        if asked or reply.get("error_id") == 502 or response.status_code == 429:
            self._pause(int(told[1]) + 1 if told else max(asked or 0, 61), self.apart * bool(told))
        if "error_id" not in reply:
            return ApiError(f"the API sent HTTP {response.status_code} without a list of questions")
        return ApiError(f"the API refused: {message[:200]} (error {reply['error_id']})")

    def _get(self, url: str, params: dict[str, Any]) -> SimpleNamespace:
        self._wait()
        clock = self.home.clock
        try:
            response = http.request(
                self.session, "GET", url, self.timeout, clock.stopping, params=params
            )
        except http.NetworkError as error:
            raise ApiError(f"the API did not answer: {error}") from None
        try:
            data = response.content  # some proxies drop the Content-Encoding header
            reply = dict(json.loads(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data))
        except (ValueError, TypeError, OSError, EOFError, zlib.error):
            reply = {}
        if "backoff" in reply:  # taken out, or stackapi would sleep through a shutdown
            self._pause(float(reply.pop("backoff")) + 1)
        if isinstance(left := reply.get("quota_remaining"), int):
            facts.put(
                self.db,
                f"quota{self.apart}",
                {"left": left, "of": reply.get("quota_max"), "at": clock.now()},
            )
            if left <= 0:
                self._pause(QUOTA_RETRY, self.apart)
        if not response.ok or "error_id" in reply or not isinstance(reply.get("items"), list):
            raise self._refusal(response, reply)
        self.server_time = http.date(response.headers.get("Date", "")) or math.inf
        return SimpleNamespace(url="", json=lambda: reply)

    def _page(self, endpoint: str, site: str, **arguments: Any) -> Page:
        reply = self.library.fetch(endpoint, site=site, **arguments)
        questions = []
        for item in reply["items"]:
            try:
                question = to_question(item, site, encoded=True)
            except Skip:
                continue
            if question.question_id and question.creation_date is not None:
                questions.append(question)
        return Page(questions, bool(reply["has_more"]), len(reply["items"]) - len(questions))

    def created(self, site: str, start: int, end: int, page: int, tag: str | None = None) -> Page:
        """Questions asked from `start` to `end` inclusive, oldest first."""
        window = {"fromdate": start, "todate": end, "sort": "creation", "order": "asc"}
        return self._page("questions", site, page=page, filter="withbody", tagged=tag, **window)

    def by_ids(
        self, site: str, ids: Sequence[int], body: bool = False
    ) -> dict[int, Question | None]:
        """None marks a deleted question. One whose fate the replies leave open has no entry."""
        found: dict[int, Question | None] = {}
        arguments = {"filter": "withbody" if body else "default", "sort": "creation"}
        for start in range(0, len(ids), PAGE_SIZE):
            chunk = ids[start : start + PAGE_SIZE]
            page = self._page("questions/{ids}", site, ids=chunk, **arguments)
            if not page.has_more and not page.unreadable:
                found.update(dict.fromkeys(chunk))
            found.update({q.question_id or 0: q for q in page.questions if q.question_id in chunk})
        return found

    def can_spare(self) -> bool:
        """Whether quota is left for work other than polling."""
        quota = facts.get(self.db, f"quota{self.apart}")
        if not quota or self.home.clock.now() - quota["at"] > QUOTA_RETRY:
            return True
        return bool(quota["left"] > 0.1 * (quota["of"] or 300))

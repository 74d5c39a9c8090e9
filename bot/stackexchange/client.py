"""The one adapter around stackapi. It trusts no reply further than the reply can be checked."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import requests
import stackapi.stackapi
from sqlite_utils import Database

from bot import http
from bot.clock import duration
from bot.errors import BotError
from bot.home import Home
from bot.stackexchange.quota import Allowance
from model.questions.question import Question
from model.questions.readers.escaping import unescaped
from model.questions.readers.rows import Skip, to_question
from storage import facts, outcomes
from storage.facts import Filter, SweepCursor
from storage.suggested_edits import Status, SuggestedEdit

PAGE_SIZE = 100
WITNESSES = 5  # questions known to be alive, added to a lookup to prove that the API can see any
LOOKUP_SIZE = PAGE_SIZE - WITNESSES  # the questions that one request can ask about
SYNONYM_PAGES = 5
SUGGESTED_EDIT_PAGES = 3
SIMILAR_RESULTS = 30
THROTTLE_ERROR = 502
DEFAULT_PAUSE = 61  # seconds, for a throttle that names none
BACKOFF_MARGIN = 2  # seconds; waiting exactly as long as asked has drawn a violation
FILTER_RETRY = 3600  # seconds until a filter that the API would not make is asked for again
_BODIES = ("question.body", "question.body_markdown")
_REQUIRED = {
    "question_id": int, "creation_date": int, "score": int, "title": str, "body": str, "tags": list,
}  # fmt: skip

# stackapi has no timeouts, headers or hooks. It does hand `proxy` to `requests.get` untouched,
# so each client passes its own transport there.
stackapi.stackapi.requests = SimpleNamespace(
    get=lambda url, params, proxies: proxies(url, params),
    compat=requests.compat,
    exceptions=requests.exceptions,
)


class ApiError(BotError):
    pass


class Refusal(ApiError):
    """The API answered, but not with what was asked for."""


class _Library(stackapi.StackAPI):  # type: ignore[misc]
    def fetch(self, endpoint: str, **arguments: Any) -> Any:
        # The constructor asks for the list of sites, which would cost quota.
        return {"items": []} if endpoint == "sites" else super().fetch(endpoint, **arguments)


@dataclass(frozen=True)
class Page:
    questions: list[Question]
    has_more: bool
    unreadable: list[int | None]  # for each item that is not a whole question, its id if it has one
    time: float  # by the API's clock


def _question(item: Any, site: str) -> Question | None:
    if not isinstance(item, dict) or any(type(item.get(n)) is not t for n, t in _REQUIRED.items()):
        return None
    try:
        question = to_question(item, site, encoded=True)
    except Skip:
        return None
    if "answer_count" not in item:  # figures that lack their views are not measured from
        question = replace(question, view_count=None)
    whole = question.question_id and question.title and question.creation_date is not None
    return question if whole else None


def _suggested_edit(item: Any) -> SuggestedEdit | None:
    numbers = ("suggested_edit_id", "post_id", "creation_date")
    if not isinstance(item, dict) or not all(_is_number(item.get(name)) for name in numbers):
        return None
    status = Status.PENDING  # the API says so only by giving neither date
    if item.get("approval_date"):
        status = Status.APPROVED
    elif item.get("rejection_date"):
        status = Status.REJECTED
    title = unescaped(item["title"], True) if isinstance(item.get("title"), str) else ""
    id_, question_id, created_at = (item[name] for name in numbers)
    return SuggestedEdit(id_, question_id, title, created_at, status)


def _is_number(value: Any) -> bool:
    return type(value) is int and 0 < value < 2**63


def _id_of(item: Any) -> int | None:
    found = item.get("question_id") if isinstance(item, dict) else None
    return found if type(found) is int else None


class Client:
    def __init__(self, home: Home, db: Database, patience: float = 60, timeout: float = 0) -> None:
        """A back-off of up to `patience` seconds is waited out; a longer one is an error."""
        self.home, self.db, self.patience = home, db, patience
        self.timeout = timeout or home.config.api.timeout_seconds
        self.allowance = Allowance(home, db)
        self.time = home.clock.now()  # of the last reply, by the API's clock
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

    def _wait(self) -> None:
        clock = self.home.clock
        while (left := self.allowance.pause_left()) > 0:
            if left > self.patience or clock.stopping.is_set():
                raise ApiError(f"the API asked for a pause; it ends in {duration(left)}")
            clock.sleep(left)

    def _refusal(self, response: requests.Response, reply: dict[str, Any]) -> ApiError:
        message = " ".join(str(reply.get("error_message", "")).split())
        if self.home.api_key:
            message = message.replace(self.home.api_key, "[key]")
        asked = http.retry_after(response, self.home.clock.now())
        if asked or reply.get("error_id") == THROTTLE_ERROR or response.status_code == 429:
            if spent := re.search(r"available in (\d{1,6}) seconds", message):
                self.allowance.pause(int(spent[1]) + 1, everyone=False)
            else:
                self.allowance.pause(max(asked or 0, DEFAULT_PAUSE), everyone=True)
        if "error_id" not in reply:
            status = response.status_code
            return Refusal(f"the API sent HTTP {status} without a whole page of questions")
        if "filter" in message.lower():  # the stored one may be another server's
            facts.FILTER.put(self.db, Filter())
        return Refusal(f"the API refused: {message[:200]} (error {reply['error_id']})")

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
            reply = dict(json.loads(response.content))
        except (ValueError, TypeError, RecursionError):
            reply = {}
        if backoff := re.fullmatch(r"\d+(?:\.\d+)?", str(reply.get("backoff"))):
            self.allowance.pause(float(backoff[0]) + BACKOFF_MARGIN, everyone=True)
        left, daily = reply.get("quota_remaining"), reply.get("quota_max")
        if type(left) is int:
            self.allowance.record(left, daily if type(daily) is int else None)
        items, has_more = reply.get("items"), reply.get("has_more")
        whole = isinstance(items, list) and isinstance(has_more, bool)
        if not response.ok or "error_id" in reply or not whole:
            raise self._refusal(response, reply)
        self.time = http.date(response.headers.get("Date", "")) or clock.now()
        # Without `backoff`, or stackapi would sleep through a shutdown
        return SimpleNamespace(url="", json=lambda: {"items": items, "has_more": has_more})

    def _items(self, endpoint: str, **arguments: Any) -> list[dict[str, Any]]:
        items = self.library.fetch(endpoint, **arguments)["items"]
        return [item for item in items if isinstance(item, dict)]

    def _new_filter(self) -> str:
        """Empty unless the API says that the filter has both bodies, and escapes its text."""
        wanted = {"base": "default", "include": ";".join(_BODIES), "unsafe": "false"}
        for item in self._items("filters/create", **wanted):
            fields = item.get("included_fields")
            has_bodies = isinstance(fields, list) and all(name in fields for name in _BODIES)
            if has_bodies and item.get("filter_type") == "safe":
                return str(item.get("filter") or "")
        return ""

    def _filter(self) -> str:
        """No built-in filter has the asker's Markdown, so one is made once. Filters never expire.

        Without it, questions still come, with their HTML alone.
        """
        known, now = facts.FILTER.get(self.db), self.home.clock.now()
        if not known.id and not 0 <= now - known.asked_at < FILTER_RETRY:
            try:
                known = Filter(self._new_filter(), now)
            except Refusal:
                if self.allowance.pause_left():  # a throttle says nothing about the filter
                    raise
                known = Filter("", now)
            facts.FILTER.put(self.db, known)
        return known.id or "withbody"

    def _page(self, endpoint: str, site: str, **arguments: Any) -> Page:
        reply = self.library.fetch(endpoint, site=site, filter=self._filter(), **arguments)
        read = [(item, _question(item, site)) for item in reply["items"]]
        unreadable = [_id_of(item) for item, question in read if not question]
        return Page([q for _, q in read if q], reply["has_more"], unreadable, self.time)

    def created(self, site: str, start: int, page: int, tag: str | None = None) -> Page:
        """Questions asked at `start` or later, oldest first."""
        order = {"sort": "creation", "order": "asc"}
        return self._page("questions", site, fromdate=start, page=page, tagged=tag, **order)

    def newest(self, site: str, tag: str) -> Page:
        return self._page("questions", site, tagged=tag, sort="creation", order="desc")

    def old(
        self, site: str, tags: Sequence[str], search: str, min_views: int, cursor: SweepCursor
    ) -> Page:
        """A sweep's page: the most voted questions or, once the cursor has a date, the newest.

        Words and views need the search method. That takes several tags to mean any of them, so it
        is sent only the first.
        """
        order: dict[str, Any] = {"sort": "votes", "max": cursor.max_score}
        if cursor.until is not None:
            order = {"sort": "creation", "todate": cursor.until}
        order |= {"order": "desc", "page": cursor.page}
        if search or min_views:
            wanted = {"q": search or None, "views": min_views or None, "tagged": tags[:1]}
            return self._page("search/advanced", site, **wanted, **order)
        return self._page("questions", site, tagged=";".join(tags) or None, **order)

    def answered_like(self, site: str, title: str, tags: Sequence[str]) -> list[Question]:
        """What the site's search finds for a title, best first, of those that it counts as
        answered. The tags are only a preference."""
        query = {"title": title, "tagged": ";".join(tags) or None, "pagesize": SIMILAR_RESULTS}
        items = self._items("similar", site=site, filter="withbody", sort="relevance", **query)
        answered = (item for item in items[:SIMILAR_RESULTS] if item.get("is_answered") is True)
        return [question for item in answered if (question := _question(item, site))]

    def tag_names(self, site: str, tag: str) -> list[str]:
        """What the site answers when asked about a tag: usually its name, or its main tag's."""
        items = self._items("tags/{tags}/info", site=site, tags=[tag])
        return [item["name"] for item in items if isinstance(item.get("name"), str)]

    def main_tag(self, site: str, synonym: str, candidates: Sequence[str]) -> str:
        """The candidate that has this synonym, if one has."""
        for page in range(1, SYNONYM_PAGES + 1):
            items = self._items("tags/{tags}/synonyms", site=site, tags=candidates, page=page)
            for item in items:
                if item.get("from_tag") == synonym and item.get("to_tag") in candidates:
                    return str(item["to_tag"])
            if len(items) < PAGE_SIZE:
                break
        return ""

    def suggested_edits(self, site: str, ids: Sequence[int], since: float) -> list[SuggestedEdit]:
        """The newest edits that were suggested to up to 100 questions."""
        found: list[SuggestedEdit] = []
        query = {"ids": ids, "fromdate": int(since // 3600 * 3600), "sort": "creation"}
        for page in range(1, SUGGESTED_EDIT_PAGES + 1):
            reply = self.library.fetch("posts/{ids}/suggested-edits", site=site, page=page, **query)
            for edit in map(_suggested_edit, reply["items"]):
                if not edit or edit.question_id not in ids:
                    raise ApiError("the API's list of suggested edits cannot be read")
                found.append(edit)
            if not reply["has_more"] or len(reply["items"]) < PAGE_SIZE:
                break
        return found

    def by_ids(self, site: str, ids: Sequence[int]) -> dict[int, Question | None]:
        """None marks a question that the API lacks. One whose fate is left open has no entry."""
        found: dict[int, Question | None] = {}
        for start in range(0, len(ids), LOOKUP_SIZE):
            found |= self._look_up(site, ids[start : start + LOOKUP_SIZE])
        return found

    def _look_up(self, site: str, ids: Sequence[int]) -> dict[int, Question | None]:
        alive = outcomes.lately_alive(self.db, site, len(ids) + WITNESSES)
        asked = [*ids, *[id_ for id_ in alive if id_ not in ids][:WITNESSES]]
        page = self._page("questions/{ids}", site, ids=asked, sort="creation")
        seen = {question.question_id: question for question in page.questions}
        if not seen.keys() <= set(asked):
            raise ApiError("the API answered with other questions than it was asked about")
        if not seen and len(asked) > 1:
            raise ApiError(f"the API knew none of {len(asked)} questions, so it is not believed")
        complete = not page.has_more and None not in page.unreadable
        return {
            id_: seen.get(id_)
            for id_ in ids
            if id_ in seen or (complete and id_ not in page.unreadable)
        }

"""A loopback stand-in for the API's methods that the bot calls, for the demo and for tests.

Guesses, where the real API is undocumented: questions of the same second come in id order, the
quota resets at midnight UTC, a search wants every word, a synonym stands for its main tag in every
method, a back-off lasts a second longer than it says, and more than 100 ids get an HTML page. A
suggested edit has a title only if it changes it, and those of a deleted question are left out.
Similar questions are those whose titles share a word, and the more they share, the more relevant.
"""

import gzip
import html
import json
import threading
import time
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from model.questions.question import Question
from model.questions.sites import domain, short_name

Item = dict[str, Any]
_OPTIONAL = frozenset({"body", "body_markdown"})
# Each filter's id, and which of the optional fields it has
_FILTERS = {
    "default": set(),
    "withbody": {"body"},
    "!*md(": {"body_markdown"},
    "!*b)md(": _OPTIONAL,
}


@dataclass
class Reply:
    """A reply to send. In `StandIn.script`, None stands for the ordinary one."""

    body: Any = None  # JSON, or text to send as it is; None keeps the ordinary body
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    backoff: int = 0
    hang: float = 0
    cut: bool = False
    stale: bool = False  # repeat the previous body, as a cache would
    keep: slice | None = None  # send only these of the items
    has_more: bool | None = None
    without: str = ""  # a field to take from the reply, or from each of its items


# The ways in which a page or a lookup can be wrong and still be HTTP 200
ODD_REPLIES = [
    Reply(keep=slice(0), has_more=False),
    Reply(keep=slice(0), has_more=True),
    Reply(keep=slice(-1), has_more=False),
    Reply(keep=slice(2)),
    Reply(stale=True),
    Reply(cut=True),
    *(Reply(without=name) for name in ("items", "has_more", "creation_date", "score", "body")),
]


def _spoiled(body: Any, reply: Reply) -> Any:
    if not isinstance(body, dict) or "items" not in body:
        return body
    items = body["items"][reply.keep or slice(None)]
    if reply.without:
        items = [{k: v for k, v in item.items() if k != reply.without} for item in items]
    more = {} if reply.has_more is None else {"has_more": reply.has_more}
    return {k: v for k, v in (body | more | {"items": items}).items() if k != reply.without}


def error(number: int, name: str, message: str) -> Reply:
    return Reply({"error_id": number, "error_name": name, "error_message": message}, 400)


def _encode(text: str) -> str:
    return html.escape(text).replace("&#x27;", "&#39;")


def as_item(question: Question, site: str) -> Item:
    item: Item = {
        "question_id": question.question_id,
        "title": _encode(question.title),
        "body": question.body,
        "tags": list(question.tags),
        "view_count": question.view_count or 0,
        "link": f"https://{domain(site)}/questions/{question.question_id}",
        "score": question.score or 0,
        "creation_date": question.creation_date or 0,
        "answer_count": question.answer_count,
        "is_answered": question.answer_count > 0,
    }
    if question.markdown:
        item["body_markdown"] = _encode(question.markdown).replace("\n", "\r\n")
    if question.author:
        link = {"link": question.author_link} if question.author_link else {}
        item["owner"] = {"display_name": _encode(question.author), **link}
    return item | ({"closed_date": question.creation_date or 1} if question.closed else {})


def made_recent(questions: Iterable[Question], now: float) -> list[Question]:
    """The same questions, spread from 45 to 15 minutes ago, where a first poll finds them."""
    found = list(questions)
    dates = (int(now - 2700 + 1800 * i / len(found)) for i in range(len(found)))
    return [replace(q, creation_date=date) for q, date in zip(found, dates, strict=True)]


class StandIn(ThreadingHTTPServer):
    def __init__(self, port: int = 0, now: Callable[[], float] = time.time) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.now = now
        self.sites: dict[str, dict[int, Item]] = {"stackoverflow": {}}
        self.timelines: dict[str, list[tuple[int, int]]] = {}
        self.suggested: list[tuple[str, Item]] = []  # each with its site, the oldest first
        self.synonyms: dict[str, str] = {}
        self.script: deque[Reply | None] = deque()
        self.calls: deque[tuple[float, str, dict[str, str]]] = deque(maxlen=10_000)
        self.filters_made = 0  # these requests are not among `calls`, and take no scripted reply
        self.violations = 0
        self.spent: dict[int, int] = {}  # day -> requests
        self.not_before, self.previous = 0.0, Reply()

    def add(self, questions: Iterable[Question], site: str = "stackoverflow") -> None:
        items = self.sites.setdefault(site, {})
        for question in questions:
            question_id = question.question_id or 2_000_000_000 + len(items)
            items[question_id] = as_item(replace(question, question_id=question_id), site)
        self.timelines[site] = sorted((item["creation_date"], i) for i, item in items.items())

    def suggest_edit(self, question_id: int, title: str = "", site: str = "stackoverflow") -> int:
        """Returns the id of the edit, which is pending until `settle`."""
        edit = {
            "suggested_edit_id": len(self.suggested) + 1,
            "post_id": question_id,
            "post_type": "question",
            "comment": "improved the post",
            "creation_date": int(self.now()),
            "proposing_user": {"display_name": "An editor"},
        }
        self.suggested.append((site, edit | ({"title": _encode(title)} if title else {})))
        return len(self.suggested)

    def settle(self, edit_id: int, approved: bool) -> None:
        site, edit = self.suggested[edit_id - 1]
        edit["approval_date" if approved else "rejection_date"] = int(self.now())
        if approved and "title" in edit and edit["post_id"] in self.sites[site]:
            self.sites[site][edit["post_id"]]["title"] = edit["title"]

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up is no fault of the server's."""

    def _questions(
        self, site: str, ids: list[str], query: dict[str, str], is_search: bool
    ) -> list[Item]:
        items, timeline = self.sites[site], self.timelines.get(site, [])
        if ids:
            timeline = sorted(
                (items[i]["creation_date"], i) for i in set(map(int, ids)) if i in items
            )
        first = bisect_left(timeline, (int(query.get("fromdate", 0)), 0))
        last = bisect_right(
            timeline, (min(int(query.get("todate", 2**62)), int(self.now())), 2**62)
        )
        given = filter(None, query.get("tagged", "").split(";"))
        tags = [{tag, self.synonyms.get(tag, tag)} for tag in given]  # old questions keep synonyms
        words = query.get("q", "").lower().split()
        found = [items[i] for _, i in timeline[first:last] if i in items]
        if tags:
            wants = any if is_search else all
            found = [i for i in found if wants(names.intersection(i["tags"]) for names in tags)]
        if words:
            found = [i for i in found if all(w in (i["title"] + i["body"]).lower() for w in words)]
        if is_search:
            found = [item for item in found if item["view_count"] >= int(query.get("views", 0))]
        if query.get("sort") == "votes":
            found = [item for item in found if item["score"] <= int(query.get("max", 2**62))]
            found.sort(key=lambda item: item["score"])
        return found if query.get("order") == "asc" else found[::-1]

    def _similar(self, site: str, query: dict[str, str]) -> list[Item]:
        wanted = set(query.get("title", "").lower().split())

        def shared(item: Item) -> int:
            return len(wanted.intersection(item["title"].lower().split()))

        found = list(filter(shared, reversed(self.sites[site].values())))
        return (
            sorted(found, key=shared, reverse=True) if query.get("sort") == "relevance" else found
        )

    def _suggested_edits(self, site: str, ids: list[str], query: dict[str, str]) -> list[Item]:
        posts, date = (
            self.sites[site].keys() & map(int, ids),
            f"{query.get('sort', 'creation')}_date",
        )
        first, last = int(query.get("fromdate", 0)), int(query.get("todate", 2**62))
        found = [
            edit
            for of_site, edit in self.suggested
            if of_site == site and edit["post_id"] in posts
            if date in edit and first <= edit["creation_date"] <= last
        ]
        found.sort(key=lambda edit: edit[date])
        return found if query.get("order") == "asc" else found[::-1]

    def _tags(self, site: str, names: list[str], about: str) -> list[Item]:
        if about == "synonyms":
            pairs = self.synonyms.items()
            return [{"from_tag": old, "to_tag": main} for old, main in pairs if main in names]
        counts = Counter(tag for item in self.sites[site].values() for tag in item["tags"])
        mains = dict.fromkeys(self.synonyms.get(name, name) for name in names)
        return [{"name": name, "count": counts[name]} for name in mains if name in counts]

    def _new_filter(self, query: dict[str, str]) -> Item:
        self.filters_made += 1
        included = query.get("include", "").split(";")
        fields = {name for name in _OPTIONAL if f"question.{name}" in included}
        id_ = next(id_ for id_, has in _FILTERS.items() if has == fields)
        return {"filter": id_, "filter_type": "safe", "included_fields": included}

    def _ordinary(self, path: str, query: dict[str, str]) -> Reply:
        method, _, rest = path.removeprefix("/2.3/").strip("/").partition("/")
        listed, _, about = rest.partition("/")
        is_search = (method, rest) == ("search", "advanced")
        ids = listed.split(";") if listed and not is_search else []
        site, day = short_name(query.get("site", "")), int(self.now() // 86400)
        page, size = int(query.get("page", 1)), int(query.get("pagesize", 30))
        quota = 10_000 if "key" in query else 300
        if self.now() < self.not_before:
            self.violations += 1
            return error(502, "throttle_violation", "Violation of backoff parameter")
        if self.spent.get(day, 0) >= quota:
            self.violations += 1
            left = int(86400 - self.now() % 86400)
            return error(502, "throttle_violation", f"more requests available in {left} seconds")
        self.spent[day] = self.spent.get(day, 0) + 1
        wrapper = {"quota_max": quota, "quota_remaining": quota - self.spent[day]}
        if (method, rest) == ("filters", "create"):
            return Reply({"items": [self._new_filter(query)], "has_more": False} | wrapper)
        of_tags = method == "tags" and about in ("info", "synonyms")
        of_questions = method == "questions" and not about and all(map(str.isdigit, ids))
        of_edits = (method, about) == ("posts", "suggested-edits") and all(map(str.isdigit, ids))
        if not (of_tags or of_questions or of_edits or is_search or method == "similar"):
            return error(404, "no_method", "no method found with this name")
        if len(ids) > 100:
            return Reply("<html><title>Bad Request</title></html>", 400)
        if site not in self.sites or size > 100:
            return error(
                400,
                "bad_parameter",
                "pagesize" if size > 100 else f"No site found for name `{site}`",
            )
        if page > 25 and "key" not in query:
            return error(403, "access_denied", "page above 25 requires access token or app key")
        if (shown := _FILTERS.get(query.get("filter", "default"))) is None:
            return error(400, "bad_parameter", "Invalid filter specified")
        if of_tags:
            found = self._tags(site, ids, about)
        elif of_edits:
            found = self._suggested_edits(site, ids, query)
        elif method == "similar":
            found = self._similar(site, query)
        else:
            found = self._questions(site, ids, query, is_search)
        items = [
            {name: value for name, value in item.items() if name in shown or name not in _OPTIONAL}
            for item in found[(page - 1) * size : page * size]
        ]
        return Reply({"items": items, "has_more": len(found) > page * size} | wrapper)

    def answer(self, path: str, query: dict[str, str]) -> Reply:
        if "/filters/" in path:
            return self._ordinary(path, query)
        self.calls.append((self.now(), path, query))
        reply = replace((self.script.popleft() if self.script else None) or Reply())
        if reply.body is None:
            ordinary = self.previous if reply.stale else self._ordinary(path, query)
            reply.body, reply.status = _spoiled(ordinary.body, reply), ordinary.status
        self.previous = replace(reply)
        if reply.backoff:
            reply.body = reply.body | {"backoff": reply.backoff}
            self.not_before = self.now() + reply.backoff + 1
        return reply


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if bearer := self.headers.get("Authorization", "").removeprefix("Bearer "):
            query["key"] = bearer
        reply = self.server.answer(unquote(url.path), query)
        time.sleep(reply.hang)
        is_text = isinstance(reply.body, str)
        data = gzip.compress((reply.body if is_text else json.dumps(reply.body)).encode(), 1)
        kind = "text/html" if is_text else "application/json"
        headers = {
            "Content-Type": kind,
            "Content-Encoding": "gzip",
            "Content-Length": str(len(data)),
        }
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if reply.cut else data)

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(self.server.now())

    def log_message(self, format: str, *args: Any) -> None:
        """Request lines may hold a key."""

"""One row, in the field names of the API, a dump or the Data Explorer, as a Question."""

import html
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from model.questions.question import MAX_BODY, MAX_TITLE, Question
from model.questions.sites import domain, parse_link, short_name

FABRICATED = (1000000001, 1000000010)  # posts planted in newer dumps
_ALIASES = {
    "questionid": "id",
    "postid": "id",
    "questiontitle": "title",
    "questionbody": "body",
    "questiontags": "tags",
    "questionscore": "score",
    "url": "link",
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_TAG = re.compile(r"""[^<>|,;\s\[\]"']+""")


class Skip(Exception):
    """Why a row cannot be used."""


@lru_cache(maxsize=256)
def field_name(name: str) -> str:
    name = re.sub(r"[\s_-]", "", name).lower()
    return _ALIASES.get(name, name)


def as_code(code: str) -> str:
    return f"<pre><code>{html.escape(code)}</code></pre>"


def _text(value: Any, name: str) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise Skip(f"{name} is not text")
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def _whole(value: Any, name: str) -> int | None:
    if value is None or value == "":
        return None
    text = str(value).strip().removesuffix(".0")
    if not re.fullmatch(r"[+-]?[0-9]{1,18}", text):
        raise Skip(f"{name} {text[:30]!r} is not a plain whole number")
    return int(text)


def _date(value: Any) -> int | None:
    if not isinstance(value, str) or not value.strip() or value.strip().isdigit():
        seconds = _whole(value, "the creation date")
        if not 0 <= (seconds or 0) < 10**10:
            raise Skip("the creation date is not in Unix seconds; is it in milliseconds?")
        return seconds
    try:
        date = datetime.fromisoformat(value.strip())
    except ValueError:
        raise Skip(f"the date {value[:30]!r} is not like 2024-01-31 09:30:00") from None
    return int((date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp())


def _texts(value: Any, name: str) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text for item in values if (text := _text(item, name).strip())]


def _post_link(value: str) -> dict[str, Any]:
    try:
        return {name: json.loads(value)[name] for name in ("id", "title")}
    except (ValueError, KeyError, TypeError):
        raise Skip("Post Link is not JSON; select Id and Title instead") from None


def to_question(row: Any, site: str = "", encoded: bool = False) -> Question:
    """`encoded` says that titles and names hold HTML entities, as the API sends them."""
    if not isinstance(row, Mapping):
        raise Skip("not an object with fields")
    named = {field_name(name): value for name, value in row.items()}
    named["id"] = row.get("question_id", named.get("id"))
    if named.get("postlink") and not named["id"]:
        named |= _post_link(named["postlink"])
    get = named.get
    if _whole(get("posttypeid"), "PostTypeId") not in (None, 1) or "answer_id" in row and encoded:
        raise Skip("not a question")
    question_id = _whole(get("id"), "the id")
    if question_id in FABRICATED or get("deletiondate"):
        raise Skip("a deleted or fabricated post")
    title, body = _text(get("title"), "the title").strip(), _text(get("body"), "the body")
    markdown = _text(get("bodymarkdown"), "the body")
    markdown = html.unescape(markdown) if encoded else markdown
    if markdown and not body:
        from model.text.markdown import to_html

        body = to_html(markdown)
    if code := _text(get("code"), "the code"):
        body += as_code(code)
    if not title and not body.strip():
        raise Skip("no title, body or code")
    link = _text(get("link"), "the link").strip()
    linked = parse_link(link) if link else None
    site = site or short_name(_text(get("site"), "the site")) or (linked[0] if linked else "")
    owner = get("owner") if isinstance(get("owner"), Mapping) else {}
    assert owner is not None
    author = _text(
        owner.get("display_name") or get("ownerdisplayname") or get("author"), "the author"
    )
    author_link = _text(owner.get("link") or get("authorlink"), "the author's link")
    if site and question_id and not link:
        link = f"https://{domain(site)}/q/{question_id}"
    if site and (user := _whole(get("owneruserid"), "OwnerUserId")):
        author, author_link = author or f"user{user}", f"https://{domain(site)}/users/{user}"
    peers = get("peers") or {}
    if not isinstance(peers, Mapping):
        raise Skip("peers is not an object of names and titles")
    if get("peer") is not None:
        peers = {"peer": get("peer"), **peers}
    return Question(
        title=_text(html.unescape(title), "the title") if encoded else title,
        body=body,
        tags=tuple(_TAG.findall(" ".join(_texts(get("tags"), "a tag")).lower())),
        question_id=question_id,
        site=site,
        link=link,
        score=_whole(get("score"), "the score"),
        creation_date=_date(get("creationdate")),
        answer_count=_whole(get("answercount"), "the answer count") or 0,
        closed=any(map(get, ("closeddate", "closedreason", "lockeddate", "migratedto"))),
        author=html.unescape(author) if encoded else author,
        author_link=author_link,
        license=_text(get("contentlicense"), "the licence"),
        view_count=_whole(get("viewcount"), "the view count"),
        markdown=markdown,
        references=tuple(_texts(get("references") or get("reference"), "a reference")),
        peers={name: _text(value, "a peer's title") for name, value in peers.items()},
    )


def within_limits(question: Question) -> Question:
    if len(question.body) > MAX_BODY or len(question.title) > MAX_TITLE:
        raise Skip(f"over the limit of {MAX_BODY:,} characters of body or {MAX_TITLE:,} of title")
    return question

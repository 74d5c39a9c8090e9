"""One row, from the API or from any file, as a Question."""

import html
import json
from collections.abc import Callable, Mapping
from typing import Any

from model.questions.question import MAX_BODY, MAX_TITLE, Question
from model.questions.readers import origin, values
from model.questions.readers.fields import Fields, fields_of
from model.questions.readers.skipped import Skip as Skip
from model.questions.readers.skipped import Skipped
from model.questions.sites import domain, filed_under, is_public, site_in

FABRICATED = (1000000001, 1000000010)  # posts planted in newer dumps
NOT_A_QUESTION = "not a question"
OVER_LIMIT = f"over the limit of {MAX_BODY:,} characters of body or {MAX_TITLE:,} of title"
_TAG_COLUMNS = ("tag1", "tag2", "tag3", "tag4", "tag5")
_OPTIONAL: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "author_id"), values.identifier),
    **dict.fromkeys(("score", "view_count", "answer_count"), values.whole),
    **dict.fromkeys(("tags", *_TAG_COLUMNS), values.tags),
    **dict.fromkeys(("closed", "locked", "deleted"), values.is_set),
    **dict.fromkeys(("markdown", "link", "site", "license", "peer"), values.text),
    **dict.fromkeys(("author", "author_link"), values.text),
    "creation_date": values.timestamp,
    "references": values.texts,
    "peers": values.titles_by_name,
}


def as_code(code: str) -> str:
    return f"<pre><code>{html.escape(code)}</code></pre>"


def _required(fields: Fields, name: str) -> str:
    try:
        return values.text(fields[name]) if name in fields else ""
    except values.Unreadable as fault:
        raise Skip(f"the {name} {fault}") from None


def _post_link(value: Any) -> Fields:
    """The Data Explorer's `Post Link` is a bare id in its CSV, and an id and a title in JSON."""
    try:
        link = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        link = value
    return fields_of(link) if isinstance(link, Mapping) else {"id": link}


def _rendered(markdown: str) -> str:
    if len(markdown) > MAX_BODY:
        raise Skip(OVER_LIMIT)
    from model.text.markdown import to_html  # slow to import, and most files do without

    return to_html(markdown)


def _read_optional(fields: Fields, skipped: Skipped | None, where: str) -> Fields:
    """Each optional value in its own type. One that cannot be read is noted and left out."""
    found = {}
    for name, value in fields.items():
        if read := _OPTIONAL.get(name):
            try:
                found[name] = read(value)
            except values.Unreadable as fault:
                if skipped:
                    message = f"kept {{}} without the {name.replace('_', ' ')}, which {fault}"
                    skipped.note(message, f"{where}: {str(value)[:30]!r}")
    return found


def _unescaped(text: str, surely: bool) -> str:
    """The API sends every < as an entity, so a bare one shows that this was done already."""
    return values.text(html.unescape(text)) if surely or "<" not in text else text


def to_question(
    row: Any, site: str = "", encoded: bool = False, skipped: Skipped | None = None, where: str = ""
) -> Question:
    """Raises Skip for a row that is no question.

    `encoded` says that the row is the API's own reply about `site`.
    """
    if not isinstance(row, dict):
        raise Skip("not an object with fields")
    fields = fields_of(row)
    if "post_link" in fields:
        fields = _post_link(fields["post_link"]) | fields
    from_api = encoded or origin.is_from_api(row, fields)
    if not origin.is_question(row, fields, from_api):
        raise Skip(NOT_A_QUESTION)
    title, body = _required(fields, "title"), _required(fields, "body")
    get = _read_optional(fields, skipped, where).get
    question_id, link = get("id"), get("link", "").strip()
    if get("deleted") or question_id in FABRICATED or fields.get("teams_state") == "Deleted":
        raise Skip("a deleted or fabricated post")

    markdown, author = get("markdown", ""), get("author", "")
    if from_api:
        title, markdown, author = (_unescaped(text, encoded) for text in (title, markdown, author))
    if not body or body.isspace():
        body = _rendered(markdown) if markdown else ""
    elif not (from_api or origin.is_html(row, body)):
        markdown, body = markdown or body, _rendered(body)
    if "code" in fields:
        body += as_code(_required(fields, "code"))
    if not body and not title.strip():
        raise Skip("no title, body or code")

    if not (encoded and site):
        site = origin.site_of(fields, site, filed_under(get("site", "")), site_in(link))
    author, author_link = author.strip(), get("author_link", "")
    if is_public(site):
        address = f"https://{domain(site)}"
        if question_id and not link:
            link = f"{address}/q/{question_id}"
        if user := get("author_id"):
            author, author_link = author or f"user{user}", author_link or f"{address}/users/{user}"

    tags, peers = get("tags", ()), get("peers", {})
    if "tag1" in fields:
        tags += tuple(tag for name in _TAG_COLUMNS for tag in get(name, ()))
    return Question(
        title=title.strip(),
        body=body,
        tags=tags,
        question_id=question_id,
        site=site,
        link=link,
        score=get("score"),
        creation_date=get("creation_date"),
        answer_count=get("answer_count", 0),
        closed=get("closed") or get("locked") or fields.get("open_status", "open") != "open",
        author=author,
        author_link=author_link,
        license=get("license", ""),
        view_count=get("view_count"),
        markdown=markdown,
        references=get("references", ()),
        peers=peers if get("peer") is None else {"peer": get("peer")} | peers,
    )


def within_limits(question: Question) -> Question:
    longest = max(len(question.body), len(question.markdown))
    if longest > MAX_BODY or len(question.title) > MAX_TITLE:
        raise Skip(OVER_LIMIT)
    return question

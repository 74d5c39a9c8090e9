"""One row, from the API or from any file, as a Question."""

import html
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from model.questions.question import MAX_BODY, MAX_TITLE, Question
from model.questions.readers import origin, values
from model.questions.readers.fields import Fields, fields_of
from model.questions.readers.skipped import Skip as Skip
from model.questions.readers.skipped import Skipped
from model.questions.sites import domain, filed_under, is_public, site_in

T = TypeVar("T")

FABRICATED = (1000000001, 1000000010)  # posts planted in newer dumps
NOT_A_QUESTION = "not a question"
_OVER_LIMIT = f"over the limit of {MAX_BODY:,} characters of body or {MAX_TITLE:,} of title"
_TAG_FIELDS = ("tags", "tag1", "tag2", "tag3", "tag4", "tag5")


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
        raise Skip(_OVER_LIMIT)
    from model.text.markdown import to_html  # slow to import, and most files do without

    return to_html(markdown)


def to_question(
    row: Any, site: str = "", encoded: bool = False, skipped: Skipped | None = None, where: str = ""
) -> Question:
    """Raises Skip for a row that is no question. A bad optional value is noted and left out.

    `encoded` says that the row is the API's own reply about `site`.
    """
    if not isinstance(row, Mapping):
        raise Skip("not an object with fields")
    fields = fields_of(row)
    if "post_link" in fields:
        fields = _post_link(fields["post_link"]) | fields
    from_api = encoded or origin.is_from_api(row, fields)

    def optional(name: str, read: Callable[[Any], T]) -> T | None:
        try:
            return read(fields[name]) if name in fields else None
        except values.Unreadable as fault:
            if skipped:
                message = f"kept {{}} without the {name.replace('_', ' ')}, which {fault}"
                skipped.note(message, f"{where}: {str(fields[name])[:30]!r}")
            return None

    def unescaped(text: str) -> str:
        if encoded or from_api and "<" not in text:  # a bare < shows that it was done already
            return values.text(html.unescape(text))
        return text

    if not origin.is_question(row, fields, from_api):
        raise Skip(NOT_A_QUESTION)
    title, body = unescaped(_required(fields, "title")).strip(), _required(fields, "body")
    markdown, code = unescaped(optional("markdown", values.text) or ""), _required(fields, "code")
    if not body.strip():
        body = _rendered(markdown) if markdown.strip() else ""
    elif not (from_api or origin.is_html(row, body)):
        markdown, body = markdown or body, _rendered(body)
    if code:
        body += as_code(code)
    if not title and not body:
        raise Skip("no title, body or code")

    link = (optional("link", values.text) or "").strip()
    linked_site = site_in(link) if link else ""
    question_id = optional("id", values.identifier)
    deleted = values.is_set(fields.get("deleted")) or fields.get("teams_state") == "Deleted"
    if deleted or question_id in FABRICATED:
        raise Skip("a deleted or fabricated post")
    if not (encoded and site):
        named_site = filed_under(optional("site", values.text) or "")
        site = origin.site_of(fields, site, named_site, linked_site)

    author = unescaped(optional("author", values.text) or "").strip()
    author_link = optional("author_link", values.text) or ""
    if is_public(site):
        address = f"https://{domain(site)}"
        if question_id and not link:
            link = f"{address}/q/{question_id}"
        if user := optional("author_id", values.identifier):
            author, author_link = author or f"user{user}", author_link or f"{address}/users/{user}"

    tags = [
        tag for name in _TAG_FIELDS if name in fields for tag in optional(name, values.tags) or ()
    ]
    peer = optional("peer", values.text)
    peers = optional("peers", values.titles_by_name) or {}
    return Question(
        title=title,
        body=body,
        tags=tuple(tags),
        question_id=question_id,
        site=site,
        link=link,
        score=optional("score", values.whole),
        creation_date=optional("creation_date", values.timestamp),
        answer_count=optional("answer_count", values.whole) or 0,
        closed=values.is_set(fields.get("closed"))
        or values.is_set(fields.get("locked"))
        or fields.get("open_status", "open") != "open",
        author=author,
        author_link=author_link,
        license=optional("license", values.text) or "",
        view_count=optional("view_count", values.whole),
        markdown=markdown,
        references=optional("references", values.texts) or (),
        peers=peers if peer is None else {"peer": peer} | peers,
    )


def within_limits(question: Question) -> Question:
    longest = max(len(question.body), len(question.markdown))
    if longest > MAX_BODY or len(question.title) > MAX_TITLE:
        raise Skip(_OVER_LIMIT)
    return question

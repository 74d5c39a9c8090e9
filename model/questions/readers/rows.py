"""One row, from the API or from any file, as a Question."""

import html
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from model.questions.question import MAX_BODY, MAX_TITLE, Question
from model.questions.readers import origin, values
from model.questions.readers.escaping import unescaped, unescaped_markdown
from model.questions.readers.fields import Fields, fields_of, plain_name
from model.questions.readers.identity import identify, link_in
from model.questions.readers.skipped import NOT_A_QUESTION, Skipped
from model.questions.readers.skipped import Skip as Skip
from model.questions.sites import domain, filed_under, is_public, site_in

FABRICATED = (1000000001, 1000000010)  # posts planted in newer dumps
OVER_LIMIT = f"over the limit of {MAX_BODY:,} characters of body or {MAX_TITLE:,} of title"
_TAG_COLUMNS = ("tag1", "tag2", "tag3", "tag4", "tag5")
# What the sites' pages put after a closed question's title, in each of their languages
_STATUS = re.compile(
    r"\s\[(?:closed|duplicate|on hold|migrated|cerrada|duplicada|fechada|закрыт|дубликат"
    r"|クローズ済み|重複)\]$",
    re.IGNORECASE,
)
_OPTIONAL: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "author_id"), values.identifier),
    **dict.fromkeys(("score", "view_count", "answer_count"), values.count),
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
        linked = _post_link(fields["post_link"])
        fields = linked | fields
        if "id" in linked and "questionid" not in map(plain_name, row):
            fields["id"] = linked["id"]  # an `id` beside it may be a row number
    if link_in(fields.get("id")):
        fields.setdefault("link", fields.pop("id"))
    from_api = encoded or origin.is_from_api(row, fields)
    if not origin.is_question(row, fields, from_api):
        raise Skip(NOT_A_QUESTION)
    title, body = _required(fields, "title"), _required(fields, "body")
    get = _read_optional(fields, skipped, where).get
    question_id, link = get("id"), get("link", "").strip()
    is_dump = isinstance(row, origin.DumpRow)
    if not (encoded or is_dump):
        question_id, link = identify(row, question_id, link, titled=bool(title))
    if get("deleted") or question_id in FABRICATED or fields.get("teams_state") == "Deleted":
        raise Skip("a deleted or fabricated post")

    markdown, author = get("markdown", ""), get("author", "")
    if from_api:
        title, author = unescaped(title, encoded), unescaped(author, encoded)
        markdown = unescaped_markdown(markdown, encoded, body)
    if not body or body.isspace():
        body = _rendered(markdown) if markdown else ""
    elif not (from_api or origin.is_html(row, body)):
        markdown, body = markdown or body, _rendered(body)
    closed = get("closed") or get("locked") or fields.get("open_status", "open") != "open"
    # A row that says the question is open has a title that its asker ended with that word.
    said_open = not closed and (from_api or is_dump or "closed" in fields)
    title = title.strip()
    if not said_open and (status := _STATUS.search(title)):
        title, closed = title[: status.start()].rstrip(), True
    if "code" in fields:
        body += as_code(_required(fields, "code"))
    if not body and not title:
        raise Skip("no title, body or code")

    if not (encoded and site):
        site = origin.site_of(fields, site_in(link), filed_under(get("site", "")), site)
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
        title=title,
        body=body,
        tags=tags,
        question_id=question_id,
        site=site,
        link=link,
        score=get("score"),
        creation_date=get("creation_date"),
        answer_count=get("answer_count", 0),
        closed=closed,
        author=author,
        author_link=author_link,
        license=get("license", ""),
        view_count=get("view_count"),
        markdown=markdown.replace("\r\n", "\n"),
        references=get("references", ()),
        peers=peers if get("peer") is None else {"peer": get("peer")} | peers,
    )


def within_limits(question: Question) -> Question:
    longest = max(len(question.body), len(question.markdown))
    if longest > MAX_BODY or len(question.title) > MAX_TITLE:
        raise Skip(OVER_LIMIT)
    return question

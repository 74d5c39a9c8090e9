"""The web tool, for a question that has yet to be asked, and the same as a JSON endpoint."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flask import Blueprint, abort, request
from werkzeug.exceptions import HTTPException

from bot.reports.wording import shown_title
from bot.review.editing import starting_points
from bot.stackexchange.policy import DraftPolicy, drafts_on
from bot.web.asked import as_question, marked
from bot.web.context import render, services, visitor
from model.drafting.rules import broken_rule
from model.questions.readers.rows import OVER_LIMIT, Skip
from model.questions.sites import domain, parse_link
from model.text.visible import one_line
from storage import log
from storage.log import Related

if TYPE_CHECKING:
    from bot.pipeline.suggesting import Answer

routes = Blueprint("tool", __name__)


def _answer(fields: Any, fast: bool) -> "Answer":
    try:
        question = as_question(fields)
    except Skip as skip:
        abort(413 if str(skip) == OVER_LIMIT else 400, str(skip))
    answer = services().models.suggest(question, fast)
    if answer.suggestion.error:
        abort(422, answer.suggestion.error)
    return answer


def _public_only(related: list[Related]) -> list[Related]:
    """A private question may carry a public site's link, so the log has the last word."""
    public = []
    with services().home.connect() as db:
        for near in related:
            site, question_id = parse_link(near.link) or ("", 0)
            entries = log.find(db, question_id, [site]) if site else []
            if any(shown_title(e.current_title or e.title) == near.title for e in entries):
                public.append(near)
    return public


def _result(fast: bool) -> str:
    """What the tool says of the posted form."""
    answer, home = _answer(request.form.to_dict(), fast), services().home
    asked, made = answer.question, answer.suggestion
    drafts = drafts_on(asked.site, home.config)
    own = starting_points(asked.title, asked.tags, asked.body)
    return render(
        "answer.html",
        asked=replace(asked, title=one_line(asked.title)),
        made=made,
        related=answer.related,
        broken_rule=broken_rule(one_line(asked.title)),
        marked=[marked(title, asked) for title in made.titles],
        own_words=[p for p in own if p.text != asked.title and not broken_rule(p.text)],
        may_copy=drafts is DraftPolicy.HANDED_OVER,
        drafts_off=drafts is DraftPolicy.HIDDEN,
        domain=domain(asked.site or home.config.first_site),
    )


def _page(result: str = "", error: str = "") -> str:
    home = services().home
    return render(
        "tool.html",
        form=request.form,
        result=result,
        error=error,
        sites=list(home.config.sites),
        has_writer=home.writer_folder() is not None,
    )


@routes.get("/")
def show() -> str:
    return _page()


@routes.post("/")
def submit() -> tuple[str, int]:
    """For a browser without JavaScript."""
    try:
        return _page(_result(fast=False)), 200
    except HTTPException as refusal:
        return _page(error=refusal.description or ""), refusal.code or 400


@routes.post("/answer")
def answer() -> dict[str, str]:
    """The page asks twice: for the small model's answer, and then for the writer's."""
    return {"html": _result(fast="fast" in request.args)}


@routes.post("/api/suggest")
def suggest() -> dict[str, Any]:
    try:
        fields = json.loads(request.get_data())  # whatever its content type, for `curl -d`
    except (ValueError, RecursionError):
        abort(400, "the request is not valid JSON")
    found = _answer(fields, fast=isinstance(fields, dict) and fields.get("fast") is True)
    if not visitor().name:
        found = replace(found, related=_public_only(found.related))
    titles = found.suggestion.titles
    return found.as_json() | {"marked": [marked(title, found.question) for title in titles]}

"""The web tool, for a question that has yet to be asked, and the same as a JSON endpoint."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flask import Blueprint, abort, request
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from bot.pipeline.writer_process import WriterBusy, installed
from bot.reports.wording import shown_title
from bot.review.asker_words import starting_points
from bot.stackexchange.policy import DraftPolicy, drafts_on_typed, is_known
from bot.web.asked import as_question, marked
from bot.web.context import render, sentence, services, visitor
from model.drafting.rules import broken_rule, refused_word
from model.questions.readers.rows import OVER_LIMIT, Skip
from model.questions.sites import domain, parse_link
from model.text.visible import one_line
from storage import log
from storage.log import Related

if TYPE_CHECKING:
    from bot.pipeline.suggesting import Answer

routes = Blueprint("tool", __name__)

RETRY_SECONDS = 15  # for the requests that wait for a busy writer to be answered on a CPU


def _answer(fields: Any, fast: bool) -> "Answer":
    try:
        question = as_question(fields)
    except Skip as skip:
        abort(413 if str(skip) == OVER_LIMIT else 400, str(skip))
    try:
        answer = services().models.suggest(question, fast)
    except WriterBusy as busy:
        why = f"{busy}; try again in {RETRY_SECONDS} seconds"
        raise ServiceUnavailable(why, retry_after=RETRY_SECONDS) from None
    if answer.suggestion.error:
        abort(422, answer.suggestion.error)
    if drafts_on_typed(question.site, services().home.config) is DraftPolicy.HIDDEN:
        return replace(answer, suggestion=answer.suggestion.without_drafts())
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


def _result(answer: "Answer") -> str:
    config = services().home.config
    asked, made, refused = answer.question, answer.suggestion, config.model.refused_words
    drafts = drafts_on_typed(asked.site, config)
    title = one_line(asked.title)
    own_words = [
        point
        for point in starting_points(asked.title, asked.tags, asked.body)
        if point.text != asked.title
        and not (broken_rule(point.text) or refused_word(point.text, refused))
    ]
    return render(
        "answer.html",
        asked=replace(asked, title=title),
        made=made,
        related=answer.related,
        broken_rule=broken_rule(title),
        refused_word=refused_word(title, refused),
        marked=[marked(draft, asked) for draft in made.titles],
        own_words=own_words,
        may_copy=drafts is DraftPolicy.HANDED_OVER,
        drafts_off=drafts is DraftPolicy.HIDDEN,
        site_is_known=is_known(asked.site, config),
        domain=domain(asked.site or config.first_site),
    )


def _page(result: str = "", error: str = "", note: str = "") -> str:
    home = services().home
    return render(
        "tool.html",
        form=request.form,
        result=result,
        error=error,
        note=note,
        sites=list(home.config.sites),
        has_writer=installed(home) is not None,
    )


@routes.get("/")
def show() -> str:
    return _page()


@routes.post("/")
def submit() -> tuple[str, int, list[tuple[str, str]]]:
    """For a browser without JavaScript."""
    fields = request.form.to_dict()
    try:
        return _page(_result(_answer(fields, fast=False))), 200, []
    except ServiceUnavailable as busy:
        note = f"This is the small model's answer. {sentence(busy.description or '')}"
        return _page(_result(_answer(fields, fast=True)), note=note), 503, busy.get_headers()
    except HTTPException as refusal:
        return _page(error=refusal.description or ""), refusal.code or 400, []


@routes.post("/answer")
def answer() -> dict[str, str]:
    """The page asks twice: for the small model's answer, and then for the writer's."""
    found = _answer(request.form.to_dict(), fast="fast" in request.args)
    return {"html": _result(found), "model": found.suggestion.model}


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

"""The web tool's fixes for the body of a question that has yet to be asked."""

from flask import Blueprint, request

from bot.review.body_edit import BodyEdit
from bot.review.rendering import marked, rendered
from bot.web.body import safe_body
from bot.web.context import render
from model.editing import find_fixes
from model.questions.question import MAX_TITLE
from model.questions.readers.values import tags as tags_in

routes = Blueprint("tidying", __name__)


@routes.post("/tidy")
def tidy() -> dict[str, str]:
    """Takes the tool's form, and as `on` and `off` the keys of the fixes that were switched."""
    form = request.form
    source = form.get("markdown", "").replace("\r\n", "\n")
    tags = tags_in(form.get("tags", "")[:MAX_TITLE])
    found = find_fixes(source, form.get("title", "")[:MAX_TITLE], tags)
    switched = dict.fromkeys(form.getlist("on"), True) | dict.fromkeys(form.getlist("off"), False)
    body, post = BodyEdit(source, found.fixes, switched), ""
    if found.fixes:
        changes = marked(rendered(source), rendered(body.markdown))
        post = safe_body(changes, tags, request.host_url)
    return {"html": render("tidied.html", body=body, todo=found.todo, post=post)}

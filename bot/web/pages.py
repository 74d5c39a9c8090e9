"""The pages that only show something: the digest, and the userscript with its instructions."""

from importlib.resources import files

from flask import Blueprint, Response

from bot.reports.digest.gathering import gather
from bot.reports.digest.message import digest_page
from bot.web.context import render, services

routes = Blueprint("pages", __name__)

_USERSCRIPT_PARTS = ("userscript-header.js", "apply-fixes.js", "fill-edit-form.js")


@routes.get("/digest")
def show_digest() -> str:
    home = services().home
    with home.connect() as db:
        html = digest_page(gather(home, db), ".", services().demo)
    return html.replace("<!-- navigation -->", render("navigation.html"), 1)


@routes.get("/userscript")
def about_userscript() -> str:
    return render("userscript.html")


@routes.get("/retitle.user.js")
def userscript() -> Response:
    folder = files("bot") / "web" / "static"
    parts = [(folder / name).read_text("utf-8") for name in _USERSCRIPT_PARTS]
    return Response("\n".join(parts), mimetype="text/javascript")

"""The pages that only show something: the digest, and the userscript with its instructions."""

from flask import Blueprint, Response

from bot.reports.digest.gathering import gather
from bot.reports.digest.message import digest_page
from bot.web.context import render, services
from bot.web.userscript import userscript_source

routes = Blueprint("pages", __name__)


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
    return Response(userscript_source(), mimetype="text/javascript")

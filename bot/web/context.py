"""What every route works with: the server's state, who is asking, and the templates."""

from dataclasses import dataclass
from typing import Any

from flask import current_app, g, request, url_for

from bot.home import Home
from bot.reports import wording
from bot.reports.pages import page
from bot.review import wording as review_wording
from bot.web.background import Background
from bot.web.models import Models
from storage.verdicts import REASONS


@dataclass(frozen=True)
class Services:
    home: Home
    models: Models
    background: Background
    cookie_name: str
    local_only: bool  # it listens on loopback, and `web.url` names no other address
    demo: bool


@dataclass(frozen=True)
class Visitor:
    name: str = ""  # empty without a sign-in
    csrf_token: str = ""  # only a browser that has signed in has one


def services() -> Services:
    found: Services = current_app.extensions["retitle"]
    return found


def visitor() -> Visitor:
    found: Visitor = g.get("visitor", Visitor())
    return found


def sentence(text: str) -> str:
    """An error's words as a page shows them."""
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def render(template: str, **values: Any) -> str:
    return page(
        f"web/{template}",
        url_for=url_for,
        endpoint=request.endpoint,
        visitor=visitor(),
        wording=wording,
        reasons=REASONS,
        review=review_wording,
        sentence=sentence,
        **{"demo": services().demo} | values,
    )

"""Web addresses that reports and screens link to."""

import re
from urllib.parse import quote

from model.questions.sites import domain
from storage.log import Entry


def safe_url(url: str) -> str:
    """A web address that no markup can break out of, or nothing."""
    if not re.match(r"https?://[\w.-]+(?:[:/]|$)", url, re.ASCII) or len(url) > 400:
        return ""
    return quote(url, safe="/:%?=#", errors="replace")


def post_link(site: str, question_id: int) -> str:
    return f"https://{domain(site)}/q/{question_id}"


def question_link(entry: Entry) -> str:
    return post_link(entry.site, entry.question_id)


def edit_link(entry: Entry) -> str:
    return f"https://{domain(entry.site)}/posts/{entry.question_id}/edit"


def card_link(entry: Entry, server: str) -> str:
    """The entry's card in the browser queue at that address."""
    return f"{server}/review/{entry.site}/{entry.question_id}"

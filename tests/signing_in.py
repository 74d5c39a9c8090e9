"""Signing in to a server that the `serve` fixture started, as a person with a link would."""

import re
from urllib.parse import urlsplit

import requests

from bot.cli.reviewers import new_link
from storage import sessions

HOMES = {}  # by their servers' ports


def link_to(url, name="ada"):
    """`url` is that of any page."""
    parts = urlsplit(url)
    return new_link(HOMES[parts.port], f"{parts.scheme}://{parts.netloc}", name)


def client(url, name="ada"):
    """Sends the cookie and the CSRF token of a browser that has just signed in."""
    browser, link = requests.Session(), link_to(url, name)
    page = browser.post(link, {"token": link})
    browser.headers["X-CSRF-Token"] = re.search(r'"csrf-token" content="(\w+)"', page.text)[1]
    return browser


def sign_in(context, url, name="ada"):
    """Gives a Playwright context the cookie, without opening a page that would take a card."""
    parts = urlsplit(url)
    for cookie in client(f"http://127.0.0.1:{parts.port}", name).cookies:
        place = {"domain": parts.hostname, "path": "/", "httpOnly": True}
        context.add_cookies([{"name": cookie.name, "value": cookie.value} | place])


def end_sessions(url, name="ada"):
    with HOMES[urlsplit(url).port].connect() as db:
        sessions.end_all(db, name)

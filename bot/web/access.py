"""Who may use the pages, and keeping other web sites from using them in a reviewer's name.

A browser signs in with a single-use link or a token, and its cookie then names a session. A script
sends a token with each request. No header stands in for either: a proxy may add or drop any.
"""

import hmac
import ipaddress
import re
from urllib.parse import quote, urlsplit

from flask import Blueprint, abort, g, redirect, request, url_for
from werkzeug import Response

from bot.web.context import Visitor, render, services, visitor
from bot.web.queue import release_browser
from storage import reviewers, sessions
from storage.database import writing

routes = Blueprint("access", __name__)

_WITHOUT_DATA = ("static", "pages.userscript")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")  # browsers read `//name` and `/\name` as another host
_OLD_TOKEN_COOKIE = "retitle_token"  # browsers may still hold a reviewer's token under this name


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _refuse_other_sites() -> None:
    """Browsers say where a request comes from. Scripts say nothing, and cannot be tricked."""
    refusal = "requests from other web sites are refused"
    if place := request.headers.get("Sec-Fetch-Site"):
        if place not in ("same-origin", "none"):
            abort(403, refusal)
        return
    # Over plain HTTP, the origin is all that a browser says.
    ours = (request.host, urlsplit(services().home.config.web.url).netloc or request.host)
    if request.origin and request.origin.partition("://")[2] not in ours:
        abort(403, f"{refusal}; behind a proxy, web.url must be the address that you opened")


def _is_local_script() -> bool:
    """Whether a request without a token may have suggestions, which tell nothing private.

    A proxy that adds no header passes this, so it must never guard more than the models' time.
    """
    host = re.sub(r":\d+$", "", request.host).strip("[]")
    proxied = any(header in request.headers for header in _PROXY_HEADERS)
    return services().local_only and is_loopback(host) and not proxied


def _session_secret() -> str:
    return request.cookies.get(services().cookie_name, "")


def _identify() -> Visitor:
    home = services().home
    if (header := request.authorization) and header.type == "bearer":
        with home.connect() as db:
            name = reviewers.name_for(db, header.token or "")
        return Visitor(name or abort(401, "that token is not valid"))
    if secret := _session_secret():
        with home.connect() as db:
            name = sessions.reviewer_of(db, secret, home.clock.now())
        if name:
            return Visitor(name, hmac.new(secret.encode(), b"csrf", "sha256").hexdigest())
    return Visitor()


def _check_csrf_token() -> None:
    sent = request.headers.get("X-CSRF-Token") or request.form.get("csrf_token", "")
    if not hmac.compare_digest(sent.encode(), visitor().csrf_token.encode()):
        abort(403, "the page is out of date; load it again")


@routes.before_app_request
def admit() -> None:
    if request.method == "POST":
        _refuse_other_sites()
    if request.endpoint in _WITHOUT_DATA:
        return
    g.visitor = _identify()
    if request.endpoint == "access.sign_in":
        return
    if visitor().csrf_token and request.method == "POST":
        _check_csrf_token()
    if visitor().name or request.endpoint == "access.sign_out":
        return
    if not (request.endpoint == "tool.suggest" and _is_local_script()):
        abort(401, "sign in, or send a token from `bot reviewers add` as a bearer")


@routes.after_app_request
def drop_old_token_cookie(response: Response) -> Response:
    if _OLD_TOKEN_COOKIE in request.cookies:
        response.delete_cookie(_OLD_TOKEN_COOKIE)
    return response


def set_cookie(response: Response, name: str, value: str) -> None:
    """For a reply to a POST, whose origin tells whether a proxy has added TLS."""
    response.set_cookie(
        name,
        value,
        max_age=None if services().demo else sessions.SESSION_SECONDS,
        secure=(request.origin or "").startswith("https:"),
        httponly=True,
        samesite="Lax",
    )


def _sign_in_page(wanted: str, status: int, error: str = "") -> Response:
    html = render("sign_in.html", wanted=wanted, error=error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(html, status, headers, mimetype="text/html")


def ask_to_sign_in() -> Response:
    """Stands in for the page that was asked for, and leads there."""
    if request.method != "GET":
        return _sign_in_page("", 401)
    query = quote(request.query_string, safe="%&=+:/?@,;")
    path = quote(request.script_root + request.path)
    return _sign_in_page(f"{path}?{query}" if query else path, 401)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response:
    """A link's secret is in its fragment, so only the press of a button sends it and uses it up."""
    if request.method != "POST":
        return _sign_in_page("", 200)
    secret = request.form.get("token", "").rpartition("#")[2].strip()  # a whole link may be pasted
    wanted = request.form.get("wanted", "")
    if not _OWN_PATH.fullmatch(wanted):
        wanted = url_for("queue.show")
    home = services().home
    with home.connect() as db:
        now = home.clock.now()
        name = reviewers.name_for(db, secret) or sessions.use_link(db, secret, now)
        if not name:
            why = "That link or token is not valid. It may have been used, expired or been revoked."
            return _sign_in_page(wanted, 401, why)
        sessions.end(db, _session_secret())
        cookie = sessions.start(db, name, now)
    response = redirect(wanted, 303)
    set_cookie(response, services().cookie_name, cookie)
    return response


@routes.post("/sign-out")
def sign_out() -> Response:
    with services().home.connect() as db, writing(db):
        sessions.end(db, _session_secret())
        release_browser(db)
    response = redirect(url_for("access.sign_in"), 303)
    response.delete_cookie(services().cookie_name)
    return response

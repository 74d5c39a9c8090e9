"""Who may use the pages, and keeping other web sites from using them in a reviewer's name."""

import hmac
import ipaddress
import re
from urllib.parse import urlsplit

from flask import Blueprint, abort, g, redirect, request, url_for
from werkzeug import Response

from bot.web.context import Visitor, render, services
from storage import reviewers

routes = Blueprint("access", __name__)

TOKEN_COOKIE = "retitle_token"
SIGNED_IN_SECONDS = 90 * 86400
_PUBLIC = ("static", "pages.userscript", "access.sign_in")  # none of these holds any data
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_OWN_PATH = re.compile(r"/(?!/)[\w./?=&%-]*", re.ASCII)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _comes_from_another_site() -> bool:
    """Browsers say where a request comes from. Scripts say nothing, and cannot be tricked."""
    if place := request.headers.get("Sec-Fetch-Services"):
        return place not in ("same-origin", "none")
    ours = (request.host, urlsplit(services().home.config.web.url).netloc or request.host)
    return request.origin is not None and request.origin.partition("://")[2] not in ours


def _refuse_unless_local() -> None:
    if any(header in request.headers for header in _PROXY_HEADERS):
        abort(403, "behind a proxy, set web.url in config.toml so that reviewers must sign in")
    # Otherwise a web page could read ours, through a name of its own that it points at loopback.
    if not is_loopback(re.sub(r":\d+$", "", request.host).strip("[]")):
        abort(403, "use localhost as the host name, or set web.url in config.toml")


def _name_for(token: str) -> str | None:
    with services().home.connect() as db:
        return reviewers.name_for(db, token)


def _signed_in() -> Visitor:
    if (header := request.authorization) and header.type == "bearer":
        return Visitor(_name_for(header.token or "") or abort(401, "that token is not valid"))
    token = request.cookies.get(TOKEN_COOKIE, "")
    if not (name := _name_for(token)):
        abort(401, "sign in, or send a token from `bot reviewers add` as a bearer")
    expected = hmac.new(token.encode(), b"csrf", "sha256").hexdigest()
    if request.method == "POST":
        sent = request.headers.get("X-CSRF-Token") or request.form.get("csrf_token", "")
        if not hmac.compare_digest(sent.encode(), expected.encode()):
            abort(403, "the page is out of date; load it again")
    return Visitor(name, expected)


@routes.before_app_request
def admit() -> None:
    if request.method == "POST" and _comes_from_another_site():
        abort(403, "requests from other web sites are refused")
    if (name := services().local_reviewer) is not None:
        _refuse_unless_local()
        g.visitor = Visitor(name)
    elif request.endpoint not in _PUBLIC:
        g.visitor = _signed_in()


def set_cookie(response: Response, name: str, value: str) -> None:
    """For a reply to a POST, whose origin tells whether a proxy has added TLS."""
    secure = (request.origin or "").startswith("https:")
    response.set_cookie(
        name, value, SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="Lax"
    )


def sign_in_page(wanted: str, error: str = "") -> Response:
    """Stands in for the page at the path `wanted`, and leads there."""
    html = render("sign_in.html", wanted=wanted, error=error)
    return Response(html, 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/html")


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response:
    token, wanted = request.form.get("token", "").strip(), request.form.get("wanted", "")
    if not _OWN_PATH.fullmatch(wanted):
        wanted = url_for("queue.show")
    if request.method != "POST":
        return sign_in_page(wanted)
    if not _name_for(token):
        return sign_in_page(wanted, "That token is not valid. It may have been revoked.")
    response = redirect(wanted, 303)
    set_cookie(response, TOKEN_COOKIE, token)
    return response


@routes.post("/sign-out")
def sign_out() -> Response:
    response = redirect(url_for("queue.show"), 303)
    response.delete_cookie(TOKEN_COOKIE)
    return response

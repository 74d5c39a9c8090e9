"""The Flask application: its routes, and what all of their replies share."""

import base64
import hashlib
import mimetypes
import re

from flask import Flask, jsonify, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from bot.errors import EXPECTED, describe
from bot.web import access, impact, pages, queue, tidying, tool
from bot.web.context import Services, render
from model.questions.question import MAX_BODY

MAX_REQUEST = 8 * MAX_BODY  # bytes: room for the longest body, escaped as JSON
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; style-src 'self'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_OWN_STYLE = re.compile(rb"<!doctype html>.*?<style>(.*?)</style>", re.DOTALL)
_EXPLANATIONS = {
    404: "there is no such page",
    413: f"the request is over the limit of {MAX_REQUEST:,} bytes",
}


def _secured(response: Response) -> Response:
    policy = _POLICY
    if response.mimetype == "text/html" and (style := _OWN_STYLE.match(response.get_data())):
        policy += f" 'sha256-{base64.b64encode(hashlib.sha256(style[1]).digest()).decode()}'"
    response.headers.update(_HEADERS | {"Content-Security-Policy": policy})
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _failure(error: Exception) -> Response:
    """JSON for scripts, ours among them, and a page for people."""
    status, text, headers = 500, describe(error), []
    if isinstance(error, HTTPException):
        status, text = error.code or status, error.description or ""
        if text == type(error).description:
            text = _EXPLANATIONS.get(status, text)
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    if request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json":
        response: Response = jsonify(error=text)
    elif status == 401:
        return access.ask_to_sign_in()
    else:
        response = Response(render("error.html", error=text), mimetype="text/html")
    response.status_code = status
    response.headers.extend(headers)  # such as Retry-After
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def create_app(services: Services) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # the registry on Windows may say otherwise
    app = Flask(__name__)
    app.extensions["retitle"] = services
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST, MAX_FORM_MEMORY_SIZE=MAX_REQUEST)
    for module in (access, impact, pages, queue, tidying, tool):
        app.register_blueprint(module.routes)
    for kind in (HTTPException, *EXPECTED):
        app.register_error_handler(kind, _failure)
    app.after_request(_secured)
    return app

"""The web tool's HTTP server: a form, a JSON endpoint and the digest."""

import ipaddress
import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from bot.errors import EXPECTED, describe
from bot.home import Home
from bot.pipeline.suggesting import Suggester
from bot.reports.digest import gathering as digest
from bot.reports.digest.message import digest_message
from bot.reports.pages import page
from bot.reports.wording import POLICY
from bot.web.tool import as_question, marked
from model.questions.question import MAX_BODY
from model.questions.readers.rows import Skip
from model.text.code import LANGUAGES

MAX_REQUEST = MAX_BODY  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


class Refusal(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class Server(ThreadingHTTPServer):
    def __init__(self, home: Home, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.home, self.suggester, self.turn = home, Suggester(home), threading.Lock()
        super().__init__((host, port), _Handler)
        self.local = ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_port}"

    def suggest(self, fields: Any) -> dict[str, Any]:
        try:
            question = as_question(fields)
        except Skip as skip:
            raise Refusal(400, str(skip)) from None
        with self.turn:
            (answer,) = self.suggester.suggest([question])
        found = answer.as_json()
        if "error" in found:
            raise Refusal(422, found["error"])
        return found | {"marked": [marked(title, question) for title in found["titles"]]}


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 20
    form: dict[str, str] = {}

    def _tool(self, found: dict[str, Any] | None = None, error: str = "") -> str:
        form = {"code": "", "description": "", "language": "python"} | self.form
        languages = sorted(LANGUAGES.values())
        return page(
            "tool.html", form=form, found=found, error=error, languages=languages, policy=POLICY
        )

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,18}", length):
            raise Refusal(411, "the request needs a Content-Length")
        if int(length) > MAX_REQUEST:
            raise Refusal(413, f"the request is over the limit of {MAX_REQUEST:,} bytes")
        return self.rfile.read(int(length))

    def _route(self, path: str) -> str | dict[str, Any]:
        # Otherwise a web page could read the digest through a name that it points at loopback.
        named = re.fullmatch(
            r"(?:localhost|127[.\d]+|\[::1\])(?::\d+)?", self.headers.get("Host", "")
        )
        if self.server.local and not named:
            raise Refusal(403, "use localhost as the host name")
        match self.command, path:
            case "GET", "/":
                return self._tool()
            case "POST", "/":
                self.form = dict(parse_qsl(self._body().decode("latin-1")))
                return self._tool(self.server.suggest(self.form))
            case "POST", "/api/suggest":
                try:
                    fields = json.loads(self._body())
                except (ValueError, RecursionError):
                    raise Refusal(400, "the request is not valid JSON") from None
                return self.server.suggest(fields)
            case "GET", "/digest":
                home = self.server.home
                with home.connect() as db:
                    return digest_message(digest.gather(home, db), home.config).html
        raise Refusal(404, "there is no such page")

    def do_GET(self) -> None:
        path, status = urlsplit(self.path).path, 200
        try:
            reply = self._route(path)
        except (Refusal, *EXPECTED) as error:
            status, text = error.status if isinstance(error, Refusal) else 500, describe(error)
            reply = {"error": text} if path.startswith("/api/") else self._tool(error=text)
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        kind = "text/html; charset=utf-8" if isinstance(reply, str) else "application/json"
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""

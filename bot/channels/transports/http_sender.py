"""What the transports that speak HTTP share: the session, and what each status means."""

import re
from http import HTTPStatus
from typing import Any

import requests

from bot import http
from bot.channels.sender import Broken, Refused, Sender, Throttled
from bot.errors import BotError
from bot.home import Home

DEFAULT_PAUSE = 60  # seconds, when a service throttles without saying for how long
_WRONG_ADDRESS = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.METHOD_NOT_ALLOWED,
    HTTPStatus.GONE,
)
_CHALLENGE_PAGE = re.compile(rb"<title>(?:Just a moment|Attention Required! \| Cloudflare)")


class Challenged(Broken):
    """The service's firewall stopped the request, which says nothing of the address or login."""


class HttpSender(Sender):
    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home, name)
        self.session = http.new_session()

    def request(self, method: str, url: str, **arguments: Any) -> requests.Response:
        seconds, stopping = self.channel.timeout_seconds, self.home.clock.stopping
        return http.request(self.session, method, url, seconds, stopping, **arguments)

    def check(self, response: requests.Response) -> None:
        """Raise unless it is a success. Errors never give its text, which may quote a secret."""
        status = response.status_code
        if _is_challenge(response):
            raise Challenged(f"HTTP {status}: a Cloudflare challenge, which a bot cannot pass")
        if 200 <= status < 300:
            return
        pause = http.retry_after(response, self.home.clock.now())
        if status == HTTPStatus.TOO_MANY_REQUESTS or (pause is not None and status >= 500):
            raise Throttled(max(1, _pause_in_body(response) if pause is None else pause))
        if status in _WRONG_ADDRESS or 300 <= status < 400:
            raise Broken(f"HTTP {status}: the address is wrong, moved or revoked")
        lasting = status < 500 and status != HTTPStatus.REQUEST_TIMEOUT
        raise (Refused if lasting else BotError)(f"HTTP {status}")


def _is_challenge(response: requests.Response) -> bool:
    marked = response.headers.get("cf-mitigated") == "challenge"
    return marked or (not response.ok and bool(_CHALLENGE_PAGE.search(response.content)))


def _pause_in_body(response: requests.Response) -> float:
    told = re.search(rb'"retry_after": ?(\d{1,5}(?:\.\d+)?)', response.content)
    return float(told[1]) if told else DEFAULT_PAUSE

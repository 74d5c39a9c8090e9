"""Slack, Discord and plain JSON webhooks."""

import re
from typing import Any

import requests

from bot import http
from bot.channels.markup import DISCORD, SLACK, TEXT
from bot.channels.sender import Broken, Refused, Sender, Throttled
from bot.config import secret
from bot.config.channels import WebhookChannel
from bot.errors import BotError
from bot.home import Home
from bot.reports.message import Message


class HttpSender(Sender):
    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home, name)
        self.session = http.new_session()

    def request(self, method: str, url: str, **arguments: Any) -> requests.Response:
        seconds, stopping = self.channel.timeout_seconds, self.home.clock.stopping
        return http.request(self.session, method, url, seconds, stopping, **arguments)

    def check(self, response: requests.Response) -> None:
        """Errors give the status alone: a reply's text may quote the secret address."""
        status = response.status_code
        if 200 <= status < 300:
            return
        wait = http.retry_after(response, self.home.clock.now())
        if status == 429 or (wait is not None and status >= 500):
            told = re.search(r'"retry_after": ?(\d{1,5}(?:\.\d+)?)', response.text[:2000])
            raise Throttled(max(1, wait if wait is not None else float(told[1]) if told else 60))
        if status in (401, 403, 404, 405, 410) or 300 <= status < 400:
            raise Broken(f"HTTP {status}: the address is wrong, moved or revoked")
        raise (Refused if status < 500 and status != 408 else BotError)(f"HTTP {status}")


class Poster(HttpSender):
    channel: WebhookChannel

    def post(self, body: dict[str, Any], **arguments: Any) -> None:
        # A redirect would turn the POST into a GET that seems to succeed.
        url = secret(self.channel.url)
        self.check(self.request("POST", url, json=body, allow_redirects=False, **arguments))


class Webhook(Poster):
    def send(self, message: Message) -> None:
        body = message.data | {"id": message.name, "text": TEXT.render(message)}
        self.post(body, headers={"Idempotency-Key": message.name})


class Slack(Poster):
    pause = 1.0

    def send(self, message: Message) -> None:
        self.post({"text": SLACK.render(message), "unfurl_links": False})


class Discord(Poster):
    pause = 0.5

    def send(self, message: Message) -> None:
        body = {"content": DISCORD.render(message), "allowed_mentions": {"parse": []}, "flags": 4}
        self.post(body, params={"wait": "true"})  # without it, success does not mean saved

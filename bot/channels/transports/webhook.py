"""A plain JSON webhook. Slack's and Discord's differ only in what they post."""

from collections.abc import Mapping

from bot.channels.markup import TEXT
from bot.channels.transports.http_sender import HttpSender
from bot.config import secret
from bot.config.settings import WebhookChannel
from bot.reports.message import Message


class WebhookSender(HttpSender):
    channel: WebhookChannel

    def post(self, body: Mapping[str, object], **arguments: Mapping[str, str]) -> None:
        # A redirect would turn the POST into a GET that seems to succeed.
        url = secret(self.channel.url)
        self.check(self.request("POST", url, json=body, allow_redirects=False, **arguments))

    def send(self, message: Message) -> None:
        body = {**message.data, "id": message.name, "text": TEXT.render(message)}
        self.post(body, headers={"Idempotency-Key": message.name})

"""Slack's incoming webhooks."""

from bot.channels.markup import SLACK
from bot.channels.transports.webhook import WebhookSender
from bot.reports.message import Message


class SlackSender(WebhookSender):
    pause = 1.0

    def send(self, message: Message) -> None:
        self.post({"text": SLACK.render(message), "unfurl_links": False})

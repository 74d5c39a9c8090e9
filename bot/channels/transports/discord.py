"""Discord's webhooks."""

from bot.channels.markup import DISCORD
from bot.channels.transports.webhook import WebhookSender
from bot.reports.message import Message

SUPPRESS_EMBEDS = 4  # the message flag that turns off previews of links
NO_MENTIONS: dict[str, list[str]] = {"parse": []}


class DiscordSender(WebhookSender):
    pause = 0.5

    def send(self, message: Message) -> None:
        content = DISCORD.render(message)
        body = {"content": content, "allowed_mentions": NO_MENTIONS, "flags": SUPPRESS_EMBEDS}
        self.post(body, params={"wait": "true"})  # without it, success does not mean saved

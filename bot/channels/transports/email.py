"""Reports and digests by e-mail."""

import logging
from email.message import EmailMessage
from email.utils import formatdate, parseaddr

from bot.channels.markup import TEXT
from bot.channels.sender import Sender
from bot.channels.transports.smtp import SmtpExchange
from bot.config.settings import EmailChannel
from bot.reports.message import Message
from model.text.visible import one_line

logger = logging.getLogger("bot")


class EmailSender(Sender):
    channel: EmailChannel

    def send(self, message: Message) -> None:
        exchange = SmtpExchange(self.channel, self._compose(message))
        # A retry for the few who were refused would repeat it to all the others.
        for address in exchange.run(self.home.clock.stopping):
            logger.warning("channel %s: the mail server refused %s", self.name, address)

    def _compose(self, message: Message) -> EmailMessage:
        mail, sender = EmailMessage(), one_line(self.channel.sender)
        mail["Subject"], mail["From"] = one_line(message.subject), sender
        mail["To"] = one_line(", ".join(self.channel.to))
        mail["Date"] = formatdate(self.home.clock.now())
        # The same on every try, so that mail programs drop a repeat.
        mail["Message-ID"] = f"<retitle.{message.name}@{parseaddr(sender)[1].rpartition('@')[2]}>"
        mail.set_content(TEXT.render(message))
        if message.html:
            mail.add_alternative(message.html, subtype="html")
        return mail

import logging
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from functools import partial

from bot.channels.markup import TEXT
from bot.channels.sender import Broken, Refused, Sender
from bot.config import secret
from bot.config.channels import EmailChannel
from bot.errors import BotError
from bot.reports.message import Message
from bot.reports.wording import one_line

SUBMISSION_PORT, TLS_PORT = 587, 465
logger = logging.getLogger("bot")


class Mail(Sender):
    channel: EmailChannel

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

    def send(self, message: Message) -> None:
        channel, tls = self.channel, ssl.create_default_context()
        connect = (
            partial(smtplib.SMTP_SSL, context=tls) if channel.security == "tls" else smtplib.SMTP
        )
        usual_port = TLS_PORT if channel.security == "tls" else SUBMISSION_PORT
        port = usual_port if channel.port is None else channel.port
        try:
            with connect(channel.host, port, timeout=channel.timeout_seconds) as server:
                if channel.security == "starttls":
                    server.starttls(context=tls)
                if channel.user:
                    server.login(secret(channel.user), secret(channel.password))
                # A retry for the few who were refused would repeat it to all the others.
                for address in server.send_message(self._compose(message)):
                    logger.warning("channel %s: the mail server refused %s", self.name, address)
        except UnicodeError:
            raise Broken("the mail user and password must be ASCII") from None
        except smtplib.SMTPNotSupportedError:
            raise Broken("the mail server offers no STARTTLS or login; check `security`") from None
        except smtplib.SMTPRecipientsRefused as error:
            lasting = all(code >= 500 for code, _ in error.recipients.values())
            text = f"the mail server refused {', '.join(error.recipients)}"
            raise (Refused if lasting else BotError)(text) from None
        except smtplib.SMTPResponseException as error:
            code = error.smtp_code
            if code >= 500 and isinstance(error, smtplib.SMTPAuthenticationError):
                raise Broken("the mail server refused the user or password") from None
            raise (Refused if code >= 500 else BotError)(f"the mail server said {code}") from None

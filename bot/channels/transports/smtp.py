"""Hand one mail to a mail server, within a deadline, and say what a refusal means."""

import smtplib
import socket
import ssl
import threading
from contextlib import closing, suppress
from email.message import EmailMessage

from bot.channels.sender import Broken, Refused
from bot.config import secret
from bot.config.settings import EmailChannel
from bot.deadline import SOCKET_GRACE, NetworkError, within
from bot.errors import BotError

SUBMISSION_PORT, TLS_PORT = 587, 465
READY = 220
FIRST_PERMANENT_CODE = 500
LOGIN_NEEDED = 530  # or STARTTLS
TOO_LARGE = 552


class SmtpExchange:
    def __init__(self, channel: EmailChannel, mail: EmailMessage) -> None:
        self.channel, self.mail = channel, mail
        self.tls = ssl.create_default_context()
        usual_port = TLS_PORT if channel.security == "tls" else SUBMISSION_PORT
        self.port = usual_port if channel.port is None else channel.port
        self.server: smtplib.SMTP | None = None
        self.greeted = False

    def run(self, stopping: threading.Event) -> list[str]:
        """Send the mail, and return the recipients who were refused while others were not."""
        try:
            return within(self.channel.timeout_seconds, stopping, self._exchange, self._hang_up)
        except (NetworkError, smtplib.SMTPServerDisconnected) as error:
            raise self._no_answer(error, stopping) from None
        except ssl.SSLCertVerificationError as error:
            cause = error.verify_message.rstrip(".")
            raise Broken(f"the mail server's certificate is not trusted: {cause}") from None
        except ssl.SSLError as error:
            raise self._no_tls(error) from None
        except smtplib.SMTPNotSupportedError:
            raise Broken(
                "the mail server takes only ASCII addresses in `sender` and `to`"
            ) from None
        except smtplib.SMTPRecipientsRefused as error:
            mildest = min(code for code, _ in error.recipients.values())
            raise _refusal(mildest, f"mail to {', '.join(error.recipients)}") from None
        except smtplib.SMTPResponseException as error:
            raise _refusal_of_step(error) from None

    def _exchange(self) -> list[str]:
        channel, timeout = self.channel, self.channel.timeout_seconds + SOCKET_GRACE
        # Made unconnected, so that there is something to hang up during the greeting.
        if channel.security == "tls":
            self.server = smtplib.SMTP_SSL(timeout=timeout, context=self.tls)
        else:
            self.server = smtplib.SMTP(timeout=timeout)
        with closing(self.server) as server:
            self._connect(server)
            if channel.user:
                self._log_in(server)
            refused = server.send_message(self.mail)
            with suppress(OSError):  # the mail is taken; a failed goodbye must not repeat it
                server.putcmd("quit")
        return list(refused)

    def _connect(self, server: smtplib.SMTP) -> None:
        # The name that the certificate must have; only smtplib's constructor sets it.
        server._host = self.channel.host  # type: ignore[attr-defined]
        try:
            code, greeting = server.connect(self.channel.host, self.port)
        except (socket.gaierror, UnicodeError):
            raise BotError(f"could not find the mail server {self.channel.host}") from None
        if code != READY:
            raise smtplib.SMTPConnectError(code, greeting)
        self.greeted = True
        if self.channel.security == "starttls":
            try:
                server.starttls(context=self.tls)
            except smtplib.SMTPNotSupportedError:
                raise Broken("the mail server offers no STARTTLS; check `security`") from None

    def _log_in(self, server: smtplib.SMTP) -> None:
        try:
            server.login(secret(self.channel.user), secret(self.channel.password))
        except UnicodeError:
            raise Broken("the mail user and password must be ASCII") from None
        except (smtplib.SMTPResponseException, smtplib.SMTPServerDisconnected):
            raise
        except smtplib.SMTPException:
            cause = "the mail server offers no login by password; check `security` and `user`"
            raise Broken(cause) from None

    def _hang_up(self) -> None:
        if connection := self.server and self.server.sock:
            connection.shutdown(socket.SHUT_RDWR)

    def _no_answer(self, error: Exception, stopping: threading.Event) -> BotError:
        cause = str(error) if isinstance(error, NetworkError) else "it hung up"
        if self.greeted or stopping.is_set() or self.channel.security == "tls":
            return NetworkError(f"the mail server did not answer: {cause}")
        fix = f'if port {self.port} expects TLS at once, set security = "tls"'
        return NetworkError(f"the mail server did not answer: {cause}; {fix}")

    def _no_tls(self, error: ssl.SSLError) -> BotError:
        plain_text = error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
        if plain_text and not self.greeted:
            return Broken(f'port {self.port} does not start with TLS; try security = "starttls"')
        return NetworkError("the TLS connection to the mail server failed")


def _refusal_of_step(error: smtplib.SMTPResponseException) -> BotError:
    code = error.smtp_code
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return _refusal(code, "the user or password")
    if isinstance(error, smtplib.SMTPDataError) or code == TOO_LARGE:
        return _refusal(code, "the message", lasting=Refused)
    if isinstance(error, smtplib.SMTPSenderRefused):
        return _refusal(code, f"mail from {error.sender}")
    return _refusal(code, "the connection")


def _refusal(code: int, what: str, lasting: type[BotError] = Broken) -> BotError:
    """All but the message itself is the same for every mail, so its refusal breaks the channel."""
    if code == LOGIN_NEEDED:
        fix = "check `security`, `user` and `password`"
        return Broken(f"the mail server wants a login or STARTTLS ({code}); {fix}")
    kind = lasting if code >= FIRST_PERMANENT_CODE else BotError
    return kind(f"the mail server refused {what} ({code})")

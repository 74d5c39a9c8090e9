"""E-mail, against a real SMTP server on loopback."""

import signal
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from email.message import EmailMessage

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from bot.channels.sender import Broken, Refused, sender_for
from bot.channels.transports.smtp import SmtpExchange
from bot.config import parse
from bot.deadline import NetworkError
from bot.errors import BotError
from bot.reports.message import Message, Span
from tests.fakes import BOT, ROOT, question, seed
from tests.servers import drip, raw_server

MESSAGE = Message("test-1", "Subject", [("", [[Span("Hello")]])])
LOGIN = 'user = "bot"\npassword = "hunter2"'
pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")


def settings(port, security, extra=""):
    return (
        f'[channels.email]\nhost = "127.0.0.1"\nsecurity = "{security}"\n{extra}\n'
        'sender = "bot@a.test"\nto = ["ada@a.test", "bob@a.test"]\n'
        + (f"port = {port}" if port else "")
    )


def self_signed(folder, name):
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    )
    arguments = [*command.split(), "-addext", f"subjectAltName={name}"]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return tls


class Inbox:
    """Takes every mail, unless `answers` has a reply for a step or for a recipient."""

    def __init__(self, answers):
        self.answers, self.mails = answers, []

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.answers.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := self.answers.get(address, self.answers.get("RCPT")):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        encrypted = bool(server.transport.get_extra_info("ssl_object"))
        self.mails.append((envelope.rcpt_tos, encrypted, bool(session.authenticated)))
        return self.answers.get("DATA", "250 OK")

    async def handle_QUIT(self, server, session, envelope):
        return "421 going down"


@pytest.fixture
def mail_server(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))

    def authenticate(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"bot", b"hunter2"), handled=False)

    def start(security, answers=(), name="IP:127.0.0.1", **options):
        tls = self_signed(tmp_path, name)
        options |= {
            "none": {},
            "starttls": {"tls_context": tls, "require_starttls": True},
            "tls": {"ssl_context": tls, "auth_require_tls": False},
        }[security]
        options |= {"authenticator": authenticate, "server_hostname": "localhost"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = Controller(Inbox(dict(answers)), "127.0.0.1", port, ready_timeout=60, **options)
        server.start()
        servers.callback(server.stop)
        return server

    with ExitStack() as servers:
        yield start


@pytest.fixture
def send(make_home):
    return lambda *arguments: sender_for(make_home(settings(*arguments)), "email").send(MESSAGE)


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_encrypted_and_logged_in(mail_server, send, security, monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", "hunter2")
    server = mail_server(security, auth_required=True)
    send(server.port, security, 'user = "bot"\npassword = "env:SMTP_PASSWORD"')
    assert server.handler.mails == [(["ada@a.test", "bob@a.test"], True, True)]


@pytest.mark.parametrize(
    ("given", "security", "port"),
    [(None, "tls", 465), (None, "starttls", 587), (None, "none", 587), (587, "tls", 587)],
)
def test_the_port_follows_the_security(given, security, port):
    channel = parse(settings(given, security)).channels["email"]
    assert SmtpExchange(channel, EmailMessage()).port == port


@pytest.mark.parametrize(
    ("offered", "security", "login", "cause"),
    [
        ("starttls", "none", "", "wants a login or STARTTLS"),
        ("starttls", "starttls", "", "wants a login or STARTTLS"),
        ("starttls", "none", LOGIN, "offers no login"),
        ("starttls", "tls", LOGIN, 'try security = "starttls"'),
        ("none", "starttls", LOGIN, "offers no STARTTLS"),
        ("tls", "tls", LOGIN.replace("2", "3"), "refused the user or password"),
        ("tls", "tls", LOGIN.replace("2", r"\u00e9"), "must be ASCII"),
    ],
)
def test_wrong_settings_switch_the_channel_off(mail_server, send, offered, security, login, cause):
    server = mail_server(offered, auth_required=True)
    with pytest.raises(Broken, match=cause) as caught:
        send(server.port, security, login)
    assert not server.handler.mails and "hunter" not in str(caught.value)


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_certificate_for_another_host_gets_no_mail(mail_server, send, security):
    server = mail_server(security, name="DNS:other.test")
    with pytest.raises(Broken, match="certificate is not trusted: IP address mismatch"):
        send(server.port, security, LOGIN)
    assert not server.handler.mails


def test_silence_on_a_tls_port_suggests_tls(mail_server, send):
    with pytest.raises(NetworkError, match='timed out.*set security = "tls"'):
        send(mail_server("tls").port, "starttls", "timeout_seconds = 0.2")


@pytest.mark.parametrize(
    ("step", "code", "kind"),
    [
        *((step, 530, Broken) for step in ("MAIL", "RCPT", "DATA")),
        *((step, 451, BotError) for step in ("MAIL", "RCPT", "DATA")),
        ("MAIL", 553, Broken),
        ("RCPT", 554, Broken),
        ("MAIL", 552, Refused),
        ("DATA", 554, Refused),
    ],
)
def test_only_a_refusal_of_the_message_makes_a_dead_letter(mail_server, send, step, code, kind):
    with pytest.raises(BotError, match=str(code)) as caught:
        send(mail_server("none", {step: f"{code} no"}).port, "none")
    assert type(caught.value) is kind


def test_one_refused_recipient_does_not_repeat_the_mail(mail_server, send, caplog):
    server = mail_server("none", {"ada@a.test": "550 unknown"})
    send(server.port, "none")
    assert server.handler.mails == [(["bob@a.test"], False, False)]
    assert "refused ada@a.test" in caplog.text


@pytest.mark.parametrize(
    "talk", [drip(b"220-wait\r\n"), drip(b"250-wait\r\n", first=b"220 ready\r\n")]
)
def test_a_dripping_server_times_out_and_is_hung_up_on(send, talk):
    with raw_server(talk) as server:
        with pytest.raises(NetworkError, match="timed out"):
            send(server.port, "none", "timeout_seconds = 0.5")
        assert server.hung_up.wait(60)


def test_a_stop_does_not_wait_for_a_dripping_server(send, clock):
    with raw_server(drip(b"220-wait\r\n")) as server:
        threading.Thread(target=lambda: server.called.wait(60) and clock.stopping.set()).start()
        with pytest.raises(NetworkError, match="interrupted"):
            send(server.port, "none", "timeout_seconds = 3000")


@pytest.mark.parametrize(
    ("command", "stop"),
    [("run", signal.SIGTERM), ("run", signal.SIGINT), ("channels test email", signal.SIGINT)],
)
def test_a_signal_ends_a_command_held_by_a_dripping_server(make_home, db, command, stop):
    with raw_server(drip(b"220-wait\r\n")) as server:
        home = make_home(settings(server.port, "none", "timeout_seconds = 3000\nreports = true"))
        seed(home, db, question(1))
        process = subprocess.Popen(
            [*BOT, *command.split()],
            cwd=ROOT,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            assert server.called.wait(120)
            process.send_signal(stop)
            assert b"Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == (0 if command == "run" else 1)

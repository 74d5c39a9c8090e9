"""Webhooks and chat, against loopback stand-ins. E-mail is in test_mail.py."""

import json
import re
from urllib.parse import parse_qs

import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from bot.channels.markup import DISCORD
from bot.channels.sender import Broken, Refused, Throttled, sender_for
from bot.config.settings import KINDS
from bot.errors import BotError
from bot.reports.message import Message, Span
from tests.strategies import hostile_text

LINE = [Span("Hello")]
MESSAGE = Message("test-1", "Subject", [("", [LINE])], brief=LINE)
LINK = "https://stackoverflow.com/users/7"
CHALLENGES = [
    (403, {"cf-mitigated": "challenge"}, "<html>"),
    (503, {}, "<html><head><title>Just a moment...</title>"),
]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_channel_has_a_transport(make_home, kind):
    keys = 'url="u"\nroom=1\nuser="u"\npassword="p"\nhost="h"\nsender="a@b.test"\nto=["a@b.test"]'
    sender = sender_for(make_home(f"[channels.{kind}]\n{keys}"), kind)
    assert type(sender).__module__.endswith(kind) and type(sender.channel) is KINDS[kind]


@pytest.fixture
def discord(make_home, receiver):
    return sender_for(make_home(f'[channels.discord]\nurl = "{receiver.url}/T456"'), "discord")


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (400, Refused, "HTTP 400"),
        (404, Broken, "wrong, moved or revoked"),
        ((302, {"Location": "/"}, ""), Broken, "wrong, moved or revoked"),
        (408, BotError, "HTTP 408"),
        ((500, {}, "T456"), BotError, "HTTP 500"),
        *((challenge, Broken, "Cloudflare challenge") for challenge in CHALLENGES),
    ],
)
def test_what_each_reply_to_a_webhook_means(discord, receiver, reply, kind, cause):
    receiver.script.append(reply)
    with pytest.raises(kind, match=cause) as caught:
        discord.send(MESSAGE)
    assert isinstance(caught.value, Broken | Refused) == (kind is not BotError)
    assert "T456" not in str(caught.value)


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [((429, {}, '{"retry_after": 2.5}'), 2.5), ((503, {"Retry-After": "7"}, ""), 7), (429, 60)],
)
def test_a_throttled_webhook_says_how_long_to_wait(discord, receiver, reply, seconds):
    receiver.script.append(reply)
    with pytest.raises(Throttled) as caught:
        discord.send(MESSAGE)
    assert caught.value.seconds == seconds


def test_discord_gets_no_backslash_inside_a_link(discord, receiver):
    discord.send(Message("n", "s", [("", [[Span("_the_dev_", LINK)], [Span("Robin", LINK)]])]))
    body = json.loads(receiver.taken[0].body)
    assert body["content"] == f"**s**\n\\_the\\_dev\\_ ([link]({LINK}))\n[Robin]({LINK})"
    assert body["flags"] == 4


@given(hostile_text)
def test_any_name_is_one_clean_discord_link(name):
    line = DISCORD.line([Span(f"x{name}x", LINK)])
    assert re.search(rf"\[[^\\\[\]*_~|`]+\]\({LINK}\)\)?$", line)
    tokens = MarkdownIt().parseInline(line)[0].children
    assert [token.type for token in tokens if token.type != "text"] == ["link_open", "link_close"]


class ChatSite:
    """Only the newest login's session is good; others get `refusal`."""

    def __init__(self):
        self.logins, self.session, self.posted = 0, None, []
        self.password, self.refusal = "p", (403, {}, "")

    def __call__(self, request):
        form = parse_qs(request.body)
        if request.method == "GET":
            return 200, {}, f'<input name="fkey" value="key of {request.headers["Cookie"]}">'
        if request.path == "/users/login":
            self.logins += 1
            if form["password"] != [self.password]:
                return 200, {}, ""
            self.session = f"acct={self.logins}"
            return 200, {"Set-Cookie": f"{self.session}; Path=/"}, ""
        if request.headers["Cookie"] != self.session or form["fkey"] != [f"key of {self.session}"]:
            return self.refusal
        self.posted += form["text"]
        return 200, {}, '{"id": 5}'


@pytest.fixture
def site(receiver):
    receiver.respond = ChatSite()
    return receiver.respond


@pytest.fixture
def chat_home(make_home, receiver, site):
    urls = f'chat_url = "{receiver.url}/"\nlogin_url = "{receiver.url}/"'
    return make_home(f'[channels.chat]\nroom = 9\nuser = "a@b.test"\npassword = "p"\n{urls}')


@pytest.mark.parametrize("same_process", [True, False])
@pytest.mark.parametrize(
    "refusal", [(403, {}, ""), (302, {"Location": "/login"}, ""), (200, {}, "<p>Log in to talk")]
)
def test_a_revoked_chat_session_is_replaced_at_once(chat_home, site, refusal, same_process):
    sender = sender_for(chat_home, "chat")
    sender.send(MESSAGE)
    site.session, site.refusal = None, refusal
    (sender if same_process else sender_for(chat_home, "chat")).send(MESSAGE)
    sender_for(chat_home, "chat").send(MESSAGE)
    assert site.posted == ["Hello"] * 3 and site.logins == 2


@pytest.mark.parametrize(
    "cookies",
    [
        b'#LWP-Cookies-2.0\nSet-Cookie3: acct=0; path="/"; domain="127.0.0.1"; path_spec; '
        b'expires="2001-01-01 00:00:00Z"; version=0\n',
        b"\xff\xfe",
    ],
    ids=["expired", "damaged"],
)
def test_unusable_cookies_are_replaced_by_private_ones(chat_home, site, cookies):
    file = chat_home.folder / "chat.cookies"
    file.write_bytes(cookies)
    sender_for(chat_home, "chat").send(MESSAGE)
    assert (site.logins, site.posted) == (1, ["Hello"])
    assert "acct=1" in file.read_text() and file.stat().st_mode & 0o077 == 0


def test_a_refused_cookie_is_forgotten_even_if_the_login_fails(chat_home, site):
    sender_for(chat_home, "chat").send(MESSAGE)
    site.session, site.password = None, "changed"
    with pytest.raises(Broken, match="the login gave no session"):
        sender_for(chat_home, "chat").send(MESSAGE)
    assert site.logins == 2 and not (chat_home.folder / "chat.cookies").exists()


@pytest.mark.parametrize("challenge", CHALLENGES)
def test_a_challenge_is_named_and_costs_no_login(chat_home, site, challenge):
    sender_for(chat_home, "chat").send(MESSAGE)
    site.session, site.refusal = None, challenge
    with pytest.raises(Broken, match="Cloudflare challenge"):
        sender_for(chat_home, "chat").send(MESSAGE)
    assert site.logins == 1 and (chat_home.folder / "chat.cookies").exists()


def test_a_refused_login_makes_no_dead_letter(chat_home, receiver):
    receiver.respond = lambda request: 400
    with pytest.raises(Broken, match="refused the login: HTTP 400"):
        sender_for(chat_home, "chat").send(MESSAGE)

import json
import re
import socket
from email import message_from_bytes, policy
from urllib.parse import parse_qs

import pytest
from aiosmtpd.controller import Controller
from hypothesis import given
from markdown_it import MarkdownIt

from bot.channels.delivery import MAX_ATTEMPTS, DeliveryWorker
from bot.channels.markup import CHAT, DISCORD, MARKDOWN, SLACK, TEXT
from bot.reports.digest.gathering import gather
from bot.reports.digest.message import digest_message
from bot.reports.message import Message, Span
from bot.reports.report import report
from model.text.visible import visible
from storage import outbox, shown_drafts
from tests.fakes import DRAFT, question, seed
from tests.strategies import hostile_text

LINK = "https://stackoverflow.com/q/1"


def hook(receiver, kind="webhook", extra=""):
    return f'[channels.{kind}]\nurl = "{receiver.url}/T456"\n{extra}\n'


def backlog(db, name):
    found = [row for row in outbox.undelivered(db) if row.channel == name]
    return (found[0].waiting, found[0].dead) if found else (0, 0)


def test_a_report_has_everything_an_editor_needs(home, db):
    seed(home, db, question(1, 1_700_000_000))
    DeliveryWorker(home, "files").deliver()
    text = (home.folder / "reports" / "stackoverflow-1.md").read_text()
    for part in ("List problem 1", f"Generated draft: {DRAFT}", "too vague", "/posts/1/edit", LINK):
        assert part in text
    assert "[Robin](https://stackoverflow.com/users/7)" in text and "[CC BY-SA 4.0](" in text


@pytest.mark.parametrize(
    ("author", "shown"), [("user59", "by user59 on"), ("", "by an unnamed user on")]
)
def test_a_deleted_author_is_not_linked(home, db, author, shown):
    assert shown in MARKDOWN.render(
        report(seed(home, db, question(1, author=author, author_link="")))
    )


@pytest.mark.parametrize("markup", [MARKDOWN, DISCORD, CHAT])
@pytest.mark.parametrize(
    "title", ["Why is a[0](x) undefined]?", "Cannot open folder D:\\", "\u00ad" * 20, "\\" * 900]
)
def test_no_title_breaks_a_link(home, db, markup, title):
    text = markup.render(report(seed(home, db, question(1, title=title))), brief=markup is CHAT)
    page = MarkdownIt().render(text)
    assert f'<a href="{LINK}">Question 1</a>' in page and 'href="x"' not in page
    assert "/posts/1/edit" in page and len(text) <= markup.limit


@pytest.mark.parametrize("markup", [MARKDOWN, DISCORD, CHAT])
@given(hostile_text)
def test_markdown_escapers_keep_text_as_text(markup, text):
    line = markup.line([Span(f"x{text}x"), Span("link", LINK)])
    tokens = (
        MarkdownIt("zero" if markup is CHAT else "commonmark")
        .enable(["link", "escape", "emphasis", "backticks"])
        .parseInline(line)[0]
        .children
    )
    assert [token.type for token in tokens] == ["text", "link_open", "text", "link_close"]
    assert not re.search(r"@\w|\n" if markup is CHAT else r"@everyone|@here|\n", line)
    if markup is MARKDOWN:
        assert tokens[0].content.replace("\u200b", "") == visible(f"x{text}x").replace("\n", " ")


@given(hostile_text)
def test_slack_and_plain_text_escapers(text):
    assert not re.search(r"[<>]|@everyone|@here|&(?!amp;|lt;|gt;)", SLACK.line([Span(text)]))
    assert not re.search("[\x00-\x1f\x7f-\x9f\u202e\u2066\ud800]", TEXT.line([Span(text)]))


@given(hostile_text)
def test_an_untrusted_address_stays_one_address(text):
    line = MARKDOWN.line([Span("x", f"https://a.test/{text}"), Span("y", f"javascript:{text}")])
    assert re.fullmatch(r"(?:\[x\]\(https://a\.test/[^\s()<>\[\]|\\]*\)|x)y", line)


def test_long_messages_are_shortened_to_fit():
    message = Message("n", "subject", [("", [[Span("😀*" * 900)]] * 9)])
    assert len(DISCORD.render(message).encode("utf-16-le")) <= 2 * 2000


def test_each_webhook_gets_its_own_format(make_home, db, receiver):
    home = make_home("".join(hook(receiver, kind) for kind in ("slack", "discord", "webhook")))
    seed(home, db, question(1, title="<!channel> @everyone"))
    for name in ("slack", "discord", "webhook"):
        DeliveryWorker(home, name).deliver()
    slack, discord, plain = (json.loads(request.body) for request in receiver.taken)
    assert "&lt;!channel&gt;" in slack["text"] and f"<{LINK}|Question 1>" in slack["text"]
    assert discord["allowed_mentions"] == {"parse": []} and receiver.taken[1].path.endswith(
        "wait=true"
    )
    assert (plain["titles"], plain["generated"], plain["id"]) == ([DRAFT], True, "stackoverflow-1")


def test_routing_by_site_tag_confidence_and_cap(make_home, db, receiver, clock):
    home = make_home(
        hook(
            receiver, extra='sites=["stackoverflow"]\ntags=["go"]\nmin_confidence=0.8\ndaily_cap=2'
        )
    )
    go = {"tags": ("go",)}
    seed(home, db, question(1))
    seed(home, db, question(2, site="superuser", **go))
    seed(home, db, question(3, **go), confidence=0.7)
    seed(home, db, question(4, **go), state="unsure")
    for number in (5, 6, 7):
        seed(home, db, question(number, **go))
    clock.sleep(86400)
    seed(home, db, question(8, **go))
    DeliveryWorker(home, "webhook").deliver()
    assert [json.loads(request.body)["question_id"] for request in receiver.taken] == [5, 6, 8]


def test_retry_after_holds_the_whole_channel(make_home, db, receiver, clock):
    home = make_home(hook(receiver))
    seed(home, db, question(1))
    seed(home, db, question(2))
    receiver.script.append((429, {"Retry-After": "120"}, "<html>T456"))
    for wait, asked in ((0, 1), (119, 1), (2, 3)):
        clock.sleep(wait)
        DeliveryWorker(home, "webhook").deliver()
        assert len(receiver.requests) == asked
    assert backlog(db, "webhook") == (0, 0)


def test_a_dead_letter_is_shown_and_can_be_revived(make_home, db, receiver, clock, bot, caplog):
    home = make_home(hook(receiver, extra="timeout_seconds = 2"))
    seed(home, db, question(1))
    receiver.script.extend(["hang"] + [500] * (MAX_ATTEMPTS - 1))
    for _ in range(MAX_ATTEMPTS + 2):
        DeliveryWorker(home, "webhook").deliver()
        clock.sleep(3600)
    shown = bot("status", status=1).output
    assert "webhook: 0 waiting, 1 dead (HTTP 500)" in shown
    assert "T456" not in shown + caplog.text and b"T456" not in home.database.read_bytes()
    bot("channels", "retry", "webhook")
    DeliveryWorker(home, "webhook").deliver()
    assert len(receiver.taken) == 1


def test_a_revoked_webhook_is_never_called_again(make_home, db, receiver, clock):
    home = make_home(hook(receiver, "discord"))
    seed(home, db, question(1))
    seed(home, db, question(2))
    receiver.script.append(404)
    for _ in range(2):
        DeliveryWorker(home, "discord").deliver()
        clock.sleep(86400)
    assert len(receiver.requests) == 1 and backlog(db, "discord") == (2, 0)


def test_the_test_command_names_failures_without_secrets(make_home, bot):
    make_home(
        '[channels.slack]\nurl = "http://127.0.0.1:9/T456"\n[channels.discord]\nurl = "env:NO_SUCH"'
    )
    result = bot("channels", "test", status=1)
    assert result.stdout == "files: sent\n" and "T456" not in result.output
    assert "slack: could not connect" in result.stderr and "NO_SUCH is not set" in result.stderr


@pytest.mark.parametrize("captcha", [False, True])
def test_chat_logs_in_once(make_home, db, receiver, clock, captcha):
    def site(request):
        if request.method == "GET":
            return 200, {}, '<input name="fkey" value="f1">'
        if request.path == "/users/login":
            return 200, {} if captcha else {"Set-Cookie": "acct=1; Path=/"}, ""
        assert "acct=1" in request.headers["Cookie"]
        return receiver.script.popleft() if receiver.script else (200, {}, '{"id": 5}')

    receiver.respond = site
    receiver.script.append((409, {}, "You can perform this action again in 4 seconds"))
    urls = f'chat_url = "{receiver.url}"\nlogin_url = "{receiver.url}"'
    home = make_home(f'[channels.chat]\nroom = 9\nuser = "a@b.test"\npassword = "p"\n{urls}')
    seed(home, db, question(1))
    for _ in range(3):
        DeliveryWorker(home, "chat").deliver()
        clock.sleep(10)
    posts = [request for request in receiver.taken if request.method == "POST"]
    assert [request.path for request in posts] == ["/users/login"] + ["/chats/9/messages/new"] * (
        not captcha
    )
    assert backlog(db, "chat") == (int(captcha), 0)
    if not captcha:
        assert DRAFT in parse_qs(posts[1].body)["text"][0]
        assert (home.folder / "chat.cookies").stat().st_mode & 0o077 == 0


def test_the_digest_goes_by_mail_after_a_refusal(make_home, db, bot, clock):
    class Inbox:
        mails, answers = [], ["451 later", "250 OK"]

        async def handle_DATA(self, server, session, envelope):
            self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
            return self.answers.pop(0)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Inbox(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=60)
    server.start()
    try:
        home = make_home(
            f'[channels.email]\nhost="127.0.0.1"\nport={port}\nsecurity="none"\nsender="b@a.test"\nto=["e@a.test"]'
        )
        seed(home, db, question(1, title="<script>\u2028Bcc: x@y.test"))
        assert "email are undelivered" in bot("digest", "--send", status=1).stderr
        clock.sleep(600)
        DeliveryWorker(home, "email").deliver()
    finally:
        server.stop()
    first, second = Inbox.mails
    assert first["Message-ID"] == second["Message-ID"] and backlog(db, "email") == (0, 0)
    assert "&lt;script&gt;" in second.get_body(("html",)).get_content()


def test_turning_drafts_off_holds_for_what_was_drafted_before(make_home, db, api, receiver, bot):
    api.add([question(1)])
    seed(make_home(hook(receiver)), db, question(1))
    home = make_home("[sites.stackoverflow]\ndrafts = false\n" + hook(receiver))
    shown = [
        bot("digest", "--send"),
        bot("digest", "--format", "html"),
        bot("list", "--json"),
        bot("export", "log"),
    ]
    texts = [result.stdout for result in shown] + [request.body for request in receiver.taken]
    texts += [path.read_text() for path in (home.folder / "reports").iterdir()]
    assert len(texts) == 9
    assert all("List problem 1" in text and "remove duplicates" not in text for text in texts)
    assert "no draft" in bot("verdict", 1, "accept", status=1).stderr


def test_names_in_a_draft_can_be_copied_whole():
    for markup in (MARKDOWN, DISCORD, SLACK):
        line = markup.line([Span("__init__ of a @dataclass @everyone")])
        assert line.count("\u200b") == 1 and "@\u200beveryone" in line


def test_a_full_digest_fits_discord_with_fewer_items_not_cut_ones(home, db, bot):
    for number in range(1, 10):
        seed(home, db, question(number, title="A rather long title about a list " * 4))
    for number in (1, 2, 3):
        bot("verdict", number, "reject", "--reason", "vague")
    text = DISCORD.render(digest_message(gather(home, db), home.config))
    assert "…" not in text and text.count(DRAFT) == 3


def test_the_draft_that_a_report_showed_is_recorded(home, db):
    entry = seed(home, db, question(1))
    assert not shown_drafts.latest(db, entry.id, "ada")
    for name in home.config.channels:
        DeliveryWorker(home, name).deliver()
    assert shown_drafts.latest(db, entry.id, "ada") == entry.titles[0]

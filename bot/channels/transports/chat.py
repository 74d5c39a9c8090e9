"""Stack Exchange chat, which has no API and is spoken to as a browser would."""

import contextlib
import re
from http import HTTPStatus
from http.cookiejar import LWPCookieJar

from lxml import html

from bot.channels.markup import CHAT
from bot.channels.sender import Broken, Refused, Throttled
from bot.channels.transports.http_sender import DEFAULT_PAUSE, Challenged, HttpSender
from bot.config import secret
from bot.config.settings import ChatChannel
from bot.home import Home
from bot.reports.message import Message

SESSION_COOKIE = "acct"


class ChatSender(HttpSender):
    channel: ChatChannel
    pause = 2.0

    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home, name)
        self.fkey = ""  # the site's name for its token against forged forms
        # Frequent logins bring a CAPTCHA, so cookies are kept, in a file only its owner can read.
        self.cookie_file = home.folder / f"{name}.cookies"
        self.cookies = LWPCookieJar(self.cookie_file)
        with contextlib.suppress(OSError, ValueError):  # missing, damaged or another user's
            self.cookies.load(ignore_discard=True)
        self.session.cookies = self.cookies  # type: ignore[assignment]

    def send(self, message: Message) -> None:
        if self._logged_in():
            try:
                return self._post(message)
            except Challenged:
                raise
            except Broken:
                pass  # the session may have been revoked; only a new one can tell
        self._log_in()
        return self._post(message)

    def _logged_in(self) -> bool:
        return any(each.name == SESSION_COOKIE and not each.is_expired() for each in self.cookies)

    def _log_in(self) -> None:
        self.fkey = ""
        self.cookies.clear()
        self.cookie_file.unlink(missing_ok=True)
        url = f"{self.channel.login_url.rstrip('/')}/users/login"
        form = {"email": secret(self.channel.user), "password": secret(self.channel.password)}
        self._page("POST", url, data=form | {"fkey": self._fetch_fkey(url)})
        if not self._logged_in():
            raise Broken("the login gave no session: a CAPTCHA, or a wrong address or password")
        self.cookie_file.parent.mkdir(parents=True, exist_ok=True)
        self.cookies.save(ignore_discard=True)

    def _page(self, method: str, url: str, data: dict[str, str] | None = None) -> bytes:
        response = self.request(method, url, data=data)
        try:
            self.check(response)
        except Refused as error:  # it is not the message that was refused
            raise Broken(f"the site refused the login: {error}") from None
        return response.content

    def _fetch_fkey(self, url: str) -> str:
        page = html.fromstring(b"<p>" + self._page("GET", url))
        found = page.xpath("//input[@name='fkey']/@value")
        if not found:
            raise Broken("the page has no fkey; the site may have changed or shown a CAPTCHA")
        return str(found[0])

    def _post(self, message: Message) -> None:
        chats, room = f"{self.channel.chat_url.rstrip('/')}/chats", self.channel.room
        self.fkey = self.fkey or self._fetch_fkey(f"{chats}/join/favorite")
        form = {"text": CHAT.render(message, brief=True), "fkey": self.fkey}
        url = f"{chats}/{room}/messages/new"
        response = self.request("POST", url, data=form, allow_redirects=False)
        if response.status_code == HTTPStatus.CONFLICT:
            told = re.search(rb"again in (\d{1,5}) second", response.content)
            raise Throttled(int(told[1]) + 1 if told else DEFAULT_PAUSE)
        self.check(response)
        if re.search(rb'"id": ?null', response.content):
            raise Refused("chat took the message for a repeat")
        if not re.search(rb'"id": ?\d', response.content):
            raise Broken(f"chat did not post the message; may this account write in room {room}?")

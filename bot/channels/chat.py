"""Stack Exchange chat, which has no API and is spoken to as a browser would."""

import contextlib
import re
from http.cookiejar import LoadError, LWPCookieJar

from lxml import html

from bot.channels.markup import CHAT
from bot.channels.sender import Broken, Refused, Throttled
from bot.channels.webhooks import HttpSender
from bot.config import secret
from bot.config.channels import ChatChannel
from bot.errors import BotError
from bot.home import Home
from bot.reports.message import Message


class Chat(HttpSender):
    channel: ChatChannel
    pause = 2.0

    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home, name)
        self.fkey = ""
        # Frequent logins bring a CAPTCHA, so cookies are kept, in a file only its owner can read.
        self.cookies = LWPCookieJar(home.folder / f"{name}.cookies")
        with contextlib.suppress(OSError, LoadError):
            self.cookies.load(ignore_discard=True)
        self.session.cookies = self.cookies  # type: ignore[assignment]

    def _fkey(self, url: str) -> str:
        response = self.request("GET", url)
        self.check(response)
        found = html.fromstring(b"<p>" + response.content).xpath("//input[@name='fkey']/@value")
        if not found:
            raise Broken("the page has no fkey; the site may have changed or shown a CAPTCHA")
        return str(found[0])

    def _logged_in(self) -> bool:
        return any(cookie.name == "acct" and not cookie.is_expired() for cookie in self.cookies)

    def _log_in(self) -> None:
        url = f"{self.channel.login_url}/users/login"
        form = {"email": secret(self.channel.user), "password": secret(self.channel.password)}
        self.check(self.request("POST", url, data=form | {"fkey": self._fkey(url)}))
        if not self._logged_in():
            raise Broken("the login gave no session: a CAPTCHA, or a wrong address or password")
        self.cookies.save(ignore_discard=True)
        self.fkey = ""

    def send(self, message: Message) -> None:
        if not self._logged_in():
            self._log_in()
            return self._post(message)
        try:
            return self._post(message)
        except Broken:
            self.cookies.clear()  # the next try logs in again
            raise BotError("the chat session has expired") from None

    def _post(self, message: Message) -> None:
        channel = self.channel
        self.fkey = self.fkey or self._fkey(f"{channel.chat_url}/chats/join/favorite")
        form = {"text": CHAT.render(message, brief=True), "fkey": self.fkey}
        url = f"{channel.chat_url}/chats/{channel.room}/messages/new"
        response = self.request("POST", url, data=form, allow_redirects=False)
        if response.status_code == 409:
            told = re.search(r"again in (\d{1,5}) second", response.text)
            raise Throttled(int(told[1]) + 1 if told else 60)
        self.check(response)
        if re.search(r'"id": ?null', response.text):
            raise Refused("chat took the message for a repeat")
        if not re.search(r'"id": ?\d', response.text):
            raise BotError("chat did not post the message")

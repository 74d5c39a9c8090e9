"""The operator's model server, through OpenAI's chat completions. It may be down, slow, throttled
or talk nonsense, and none of that is worse than a failure with a cause."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import msgspec
from sqlite_utils import Database

from bot import http
from bot.config import secret
from bot.errors import BotError
from bot.home import Home
from model.questions.question import Question
from model.server.drafting import Answer, ask
from model.server.prompt import Message
from storage import facts
from storage.database import writing
from storage.facts import Pause
from storage.handoff import HOLDS, Role

FIRST_RETRY, LAST_RETRY = 10, 600  # seconds after a failure, doubling from one to the other
LONGEST_PAUSE = 3600  # seconds, whatever a Retry-After header asks
THIS_HOST = ("localhost", "127.0.0.1", "::1")  # which a proxy would take for its own
NONSENSE_AFTER = 5  # questions in a row with no usable title
TURNED_AWAY = (401, 403, 404, 429, 503)  # statuses given before a question is read
_CAUSES = {
    400: "it refused the request; check model.server.name, and that its context is 4,096 or more",
    401: "it refused the key; check model.server.key",
    403: "it refused the key; check model.server.key",
    404: "it has no such address or model; check model.server.url and name",
    429: "it is throttling requests",
    503: "it is still loading its model, or is overloaded",
}
TOO_LONG = "its answers run past model.server.max_tokens; raise that, or turn reasoning off"
NONSENSE = "its titles keep breaking the rules; is it a large model?"


class ServerFailed(BotError):
    """Its text never quotes the server, which may repeat the key or a question."""

    def __init__(
        self, cause: str, by_question: bool = False, pause: float = 0, unread: bool = False
    ) -> None:
        super().__init__(cause)
        self.by_question = by_question  # whether this question may be the cause
        self.pause = pause  # the seconds that the server asked for
        self.unread = unread  # whether it surely did not read the question, and so cannot bill it


class ServerBusy(ServerFailed):
    """It is throttled or still loading, which passes by itself."""


class _Unfinished(Exception):
    """The answer ran past `max_tokens`."""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def _content(reply: bytes) -> str:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError, IndexError):
        choice = msgspec.json.decode(reply, type=_Completion).choices[0]
        if choice.finish_reason != "length":
            return choice.message.content or ""
        raise _Unfinished
    raise ServerFailed("its reply is not a chat completion; check model.server.url")


class ModelServer:
    def __init__(self, home: Home) -> None:
        assert home.config.model.server
        self.home, self.settings = home, home.config.model.server
        self._retry_at, self._retry_after, self._unusable = 0.0, FIRST_RETRY, 0

    def _chat(self, messages: list[Message]) -> str:
        settings, clock = self.settings, self.home.clock
        body = {"model": settings.name, "messages": messages, "max_tokens": settings.max_tokens}
        host = urlsplit(settings.url).hostname
        try:
            key = secret(settings.key)
        except BotError as error:
            raise ServerFailed(str(error), unread=True) from None
        try:
            with http.new_session() as session:
                reply = http.request(
                    session,
                    "POST",
                    f"{settings.url}/chat/completions",
                    settings.timeout_seconds,
                    clock.stopping,
                    json=body | {"temperature": 0},
                    headers={"Authorization": f"Bearer {key}"} if key else {},
                    allow_redirects=False,  # a question goes only where the operator said
                    proxies={"no_proxy": host} if host in THIS_HOST else {},
                )
        except http.Unreachable as error:
            raise ServerFailed(str(error), unread=True) from None
        except BotError as error:
            raise ServerFailed(str(error), by_question=str(error) == "timed out") from None
        if (status := reply.status_code) != 200:
            cause = f"{_CAUSES.get(status, 'it answered with an error')} (HTTP {status})"
            pause = min(http.retry_after(reply, clock.now()) or 0, LONGEST_PAUSE)
            failed = ServerBusy if status in (429, 503) else ServerFailed
            by_question = status in (400, 413, 422, 500)
            raise failed(cause, by_question, pause, unread=status in TURNED_AWAY)
        content = _content(reply.content)
        return content.replace(key, "…") if len(key) >= 8 else content  # less is a placeholder

    def _ask(self, question: Question) -> Answer | ServerFailed:
        calls = 0

        def chat(messages: list[Message]) -> str:
            nonlocal calls
            calls += 1
            return self._chat(messages)

        try:
            return ask(chat, question, self.home.config.model.refused_words)
        except _Unfinished:
            return Answer("", TOO_LONG, 0)
        except ServerFailed as failure:
            failure.unread &= calls == 1  # a second call follows one that was answered
            return failure

    def pause_left(self, db: Database) -> float:
        """Seconds, of those that the server asked to be left alone for."""
        return facts.SERVER.get(db, self.settings.version).pause.left(self.home.clock.now())

    def may_try(self, db: Database) -> bool:
        """Whether it is not known to fail, or is due another try."""
        return time.monotonic() >= self._retry_at and not self.pause_left(db)

    def failure(self, db: Database) -> str:
        """It stands until the server has given a title again."""
        return facts.SERVER.get(db, self.settings.version).failure

    def room(self, db: Database, news: bool) -> int:
        """How many questions may be sent at once now. Half of the daily cap is kept for news."""
        settings = self.settings
        at_once = 1 if self.failure(db) else settings.parallel
        if not settings.daily_cap:
            return at_once
        cap = settings.daily_cap if news else settings.daily_cap // 2
        return max(min(cap - facts.SERVER_USE.get(db).on(self.home.clock.now()), at_once), 0)

    def take_room(self, db: Database, news: bool, wanted: int) -> int:
        """Count up to `wanted` questions as sent, and say how many. Processes share the cap."""
        with writing(db):
            taken = min(self.room(db, news), wanted)
            facts.SERVER_USE.put(db, facts.SERVER_USE.get(db).plus(taken, self.home.clock.now()))
        return taken

    @property
    def talks_nonsense(self) -> bool:
        return self._unusable >= NONSENSE_AFTER

    def answers(self, db: Database, questions: Sequence[Question]) -> list[Answer | ServerFailed]:
        """After `take_room`: ask about them side by side, and record the server's health."""
        clock = self.home.clock
        with ThreadPoolExecutor(len(questions)) as pool:
            try:
                answers = list(pool.map(self._ask, questions))
            except KeyboardInterrupt:
                clock.stopping.set()  # or the pool would wait for a slow server
                raise
        if not clock.stopping.is_set():
            self._note(db, answers)
        return answers

    def _cause(self, answers: Sequence[Answer | ServerFailed], known: str) -> str:
        """Why the server counts as failing after these answers, if it does."""
        for answer in answers:  # no report can wait out such a pause
            if isinstance(answer, ServerFailed) and answer.pause >= HOLDS[Role.SERVER].patience:
                return str(answer)
        answered = [answer for answer in answers if isinstance(answer, Answer)]
        if any(answer.title for answer in answered):
            self._unusable = 0
            return ""
        if not answered:
            return str(answers[0])
        self._unusable += len(answered)
        if not (self.talks_nonsense or known):
            return ""
        return TOO_LONG if answered[-1].broken_rule == TOO_LONG else NONSENSE

    def _give_back(self, db: Database, count: int) -> None:
        """The cap does not count questions that never arrived, or were turned away unread."""
        with writing(db):
            used, now = facts.SERVER_USE.get(db), self.home.clock.now()
            facts.SERVER_USE.put(db, used.plus(-min(count, used.on(now)), now))

    def _note(self, db: Database, answers: Sequence[Answer | ServerFailed]) -> None:
        known = facts.SERVER.get(db, self.settings.version)
        status = replace(known, failure=self._cause(answers, known.failure))
        failures = [answer for answer in answers if isinstance(answer, ServerFailed)]
        if unread := sum(failure.unread for failure in failures):
            self._give_back(db, unread)
        if not status.failure:
            self._retry_after = FIRST_RETRY
        if status.failure or not all(failure.by_question for failure in failures):
            self._retry_at = time.monotonic() + self._retry_after
            self._retry_after = min(2 * self._retry_after, LAST_RETRY)
        if pause := max((failure.pause for failure in failures), default=0):
            status = replace(status, pause=Pause(self.home.clock.now(), pause))
        if status != known:
            facts.SERVER.put(db, status, self.settings.version)

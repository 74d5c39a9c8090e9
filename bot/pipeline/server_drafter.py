"""The model server on a file's questions, for `--model server`."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from sqlite_utils import Database

from bot.clock import duration
from bot.config import secret
from bot.errors import BotError
from bot.home import Home
from bot.pipeline.draft_cache import Drafted
from bot.pipeline.model_server import ModelServer, ServerBusy, ServerFailed
from bot.stackexchange.policy import DraftPolicy, drafts_on, may_reach_server
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from model.server.drafting import Answer, is_unclear, joined

WAITS = (2, 10, 30)  # seconds before each further try, while the server is busy
LONGEST_WAIT = 120  # seconds, of a pause that it asks for


class ServerDrafter:
    """Drafts as the daemon would: our own model reads every question, and the server gets those
    whose title is unclear or missing. But a server that fails ends the run, since its figures
    would otherwise be our own model's."""

    styles: tuple[str, ...] = ()

    def __init__(
        self, home: Home, ours: Callable[[Iterable[Question], bool], Drafted], our_version: str
    ) -> None:
        """`ours` drafts with our own model, given the questions and `skip_good`."""
        if not (settings := home.config.model.server):
            raise BotError("there is no model server; add [model.server] to config.toml")
        secret(settings.key)  # a shell that lacks it must not tell the daemon that the server fails
        self.home, self.ours, self.server = home, ours, ModelServer(home)
        self.version: str = settings.version
        self.provider: str = f"{settings.url} {settings.max_tokens} {our_version}"  # cache key
        self.refused: Sequence[str] = home.config.model.refused_words

    def _wants(self, question: Question, ours: Suggestion) -> bool:
        if drafts_on(question.site, self.home.config) is DraftPolicy.HIDDEN:
            return False
        return is_unclear(ours) if question.title else not (ours.error or ours.abstained)

    def _take_room(self, db: Database, wanted: int) -> int:
        if (pause := self.server.pause_left(db)) > LONGEST_WAIT:
            raise BotError(f"the model server must be left alone for {duration(pause)}")
        self.home.clock.sleep(pause)
        if not (room := self.server.take_room(db, news=False, wanted=wanted)):
            raise BotError(
                "half of model.server.daily_cap is used, and the rest is kept for new questions; "
                "raise it, or go on tomorrow"
            )
        return room

    def _answers(self, db: Database, questions: list[Question]) -> Iterator[Answer]:
        while questions:
            room = self._take_room(db, len(questions))
            batch, questions = questions[:room], questions[room:]
            for question, answer in zip(batch, self.server.answers(db, batch), strict=True):
                for seconds in WAITS:
                    if isinstance(answer, ServerBusy):
                        self.home.clock.sleep(0 if answer.pause else seconds)
                        self._take_room(db, 1)
                        (answer,) = self.server.answers(db, [question])
                if isinstance(answer, ServerFailed):
                    raise BotError(f"the model server failed: {answer}")
                if self.server.talks_nonsense:
                    raise BotError(f"the model server failed: {self.server.failure(db)}")
                yield answer

    def _drafted(
        self, questions: Iterable[Question], skip_good: bool
    ) -> Generator[tuple[Question, Suggestion], None, None]:
        """To be closed at a failure, so that our own model's threads stop at once."""
        yield from self.ours(questions, skip_good)

    def suggest(
        self, questions: Iterable[Question], style: str = "", skip_good: bool = False
    ) -> Iterator[tuple[Question, Suggestion]]:
        config = self.home.config
        with self.home.connect() as db, closing(self._drafted(questions, skip_good)) as drafted:
            while rows := list(islice(drafted, 4 * self.server.settings.parallel)):
                wanted = [question for question, ours in rows if self._wants(question, ours)]
                for site in {question.site for question in wanted}:
                    if site and not may_reach_server(site, config):
                        raise BotError(
                            f"{site} is not a public site; to send its questions to the model "
                            "server, set model.server.private_sites = true"
                        )
                answers = self._answers(db, wanted)
                for question, ours in rows:
                    if self._wants(question, ours) and (answer := next(answers)).title:
                        yield question, joined(ours, answer, self.version)
                    else:
                        yield question, ours

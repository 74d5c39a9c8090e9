"""Likely duplicates: the site's search proposes answered questions, and our vectors judge them.

No card waits for this. Whichever process runs it works ahead of all reviewers, and stores what it
finds.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from sqlite_utils import Database

from bot.entries import as_question
from bot.home import Home
from bot.stackexchange.client import Client
from bot.stackexchange.policy import permitted
from bot.stackexchange.quota import Allowance, Purpose
from model.errors import ModelError
from model.questions.question import Question
from model.questions.sites import is_public
from storage import duplicates, facts, log, queue
from storage.database import writing
from storage.duplicates import Duplicate
from storage.handoff import Awaits
from storage.log import Entry
from storage.queue import View
from storage.states import Origin

if TYPE_CHECKING:
    from model.arrays import Array
    from model.drafting.workers import Worker

AHEAD = 5  # cards, of the whole queue and of each reviewer's part of it
SHOWN = 3
RANK_WEIGHT = 0.02  # lost for each unit of the logarithm of a result's place in the search
LEAST_SIMILARITY = 0.75  # docs/triage.md says how often such a result is right
TIMEOUT = 10.0
Embed = Callable[[Sequence[Question]], "Array"]


def cosines(
    embed: Embed, asked: Question, draft: str, results: Sequence[Question]
) -> tuple[list[float], list[float]]:
    """Of each result with the question, and of each result's title with the draft."""
    from bot.pipeline import nearest  # a screen opens without NumPy

    titles = [Question(title) for title in (draft, *(result.title for result in results))]
    wholes, heads = embed([asked, *results]), embed(titles)
    return (
        nearest.cosines(wholes[1:], wholes[0]).tolist(),
        nearest.cosines(heads[1:], heads[0]).tolist(),
    )


def blend(by_question: Sequence[float], by_title: Sequence[float]) -> list[float]:
    """The similarity of each result, given in the search's order."""
    pairs = enumerate(zip(by_question, by_title, strict=True), start=1)
    return [(whole + title) / 2 - RANK_WEIGHT * math.log(place) for place, (whole, title) in pairs]


def likeliest(
    embed: Embed, asked: Question, draft: str, results: Sequence[Question]
) -> list[Duplicate]:
    others = {r.question_id: r for r in results if r.question_id != asked.question_id}
    if not others:
        return []
    similarities = blend(*cosines(embed, asked, draft, list(others.values())))
    found = [
        Duplicate(id_, result.title, result.answer_count, round(similarity, 3))
        for (id_, result), similarity in zip(others.items(), similarities, strict=True)
        if id_ and similarity >= LEAST_SIMILARITY
    ]
    return sorted(found, key=lambda each: -each.similarity)[:SHOWN]


def _coming_up(db: Database, now: float) -> Iterator[Entry]:
    """The cards on screens, then those that their reviewers get next, then the queue's best."""
    held = duplicates.on_screens(db, now)
    yield from log.get_many(db, [id_ for id_, _, _ in held])
    views = (View(state, tuple(facts.REVIEWER_TAGS.get(db, name)), name) for _, state, name in held)
    for view in dict.fromkeys([*views, View()]):
        yield from queue.best(db, view, now, AHEAD)


def _is_known_public(entry: Entry) -> bool:
    """No other text may go to the public API. An imported question can be a private one that was
    filed under a public site, so a swept card waits until that site has shown it."""
    disowned = entry.missing_since or entry.deleted or entry.retitled
    confirmed = entry.origin is Origin.POLL or (entry.checked_at and not disowned)
    return is_public(entry.site) and bool(confirmed)


def search_next(home: Home, db: Database, embed: Embed) -> bool:
    """Search for the card that needs it soonest. False if none does, or none may be asked about.

    Without a key, the quota is too small to share with this.
    """
    allowance, now = Allowance(home, db), home.clock.now()
    if not home.api_key or allowance.pause_left() or not allowance.can_spare(Purpose.SEARCH):
        return False
    for entry in _coming_up(db, now):
        is_drafted = entry.titles or entry.awaits is Awaits.NOTHING
        if is_drafted and _is_known_public(entry) and duplicates.is_due(db, entry.id, now):
            return _search(home, db, embed, entry)
    return False


def _search(home: Home, db: Database, embed: Embed, entry: Entry) -> bool:
    words, now = next(iter(permitted(entry, home.config).titles), entry.title), home.clock.now()
    with writing(db):
        if duplicates.must_rest(db, words, now) or not duplicates.is_due(db, entry.id, now):
            return False
        tries = duplicates.begin(db, entry.id, words, now)
    client = Client(home, db, patience=0, timeout=TIMEOUT)
    results = client.answered_like(entry.site, words, entry.tags)
    found = likeliest(embed, as_question(db, entry), words, results)
    # The search is fuzzy, so a reply with nothing usable in it is believed only the second time.
    duplicates.store(db, entry.id, found, settled=bool(results) or tries > 1)
    return True


def search_ahead(home: Home, embed: Embed) -> None:
    """Raises ApiError if a search fails. All searching then rests for a minute."""
    with home.connect() as db:
        while not home.clock.stopping.is_set() and search_next(home, db, embed):
            pass


class ScreenSearch:
    """Does the daemon's searching for a terminal or a server that has none beside it.

    The model runs in a process of its own, started for the first results, so that neither loading
    nor running it holds up a key.
    """

    def __init__(self, home: Home) -> None:
        self.home = home
        self._worker: Worker | None = None
        self._closed = False

    def run(self) -> None:
        """Call it from one background thread at a time."""
        if not self.home.api_key:
            return
        with self.home.connect() as db:
            if facts.POLLER.get(db).keyed and self.home.poller_is_running():
                return
            while not self._closed and search_next(self.home, db, self._embed):
                pass

    def _embed(self, questions: Sequence[Question]) -> "Array":
        import numpy as np

        from model.drafting.steps import embed_batch
        from model.drafting.workers import Worker

        try:
            if not (worker := self._worker):
                worker = self._worker = Worker()
                worker.open(self.home.small_folder(), "cpu", threads=1)
            return np.stack(worker.run(embed_batch, questions))
        except ModelError:
            self._end_worker()
            raise

    def _end_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def close(self) -> None:
        self._closed = True
        self._end_worker()

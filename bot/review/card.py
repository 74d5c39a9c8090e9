"""A card: all that a reviewer is shown of one question."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlite_utils import Database

from bot.config import Config
from bot.reports.links import question_link
from bot.review.asker_words.asking import key_passages
from bot.review.asker_words.starts import StartingPoint, starting_points
from bot.stackexchange.policy import DraftPolicy, drafts_on, permitted
from model.questions.question import MAX_BODY
from storage import bodies, drafts, duplicates, shown_drafts, verdicts, work
from storage.duplicates import Duplicate
from storage.log import Entry
from storage.states import LearnedMove, State


@dataclass(frozen=True)
class Card:
    entry: Entry  # without drafts where they are hidden or folded away
    body: str  # today's HTML; empty if it is no longer kept
    markdown: str | None  # the asker's source of that, once the site has sent it
    drafts: DraftPolicy
    record: tuple[int, int]  # of the reviewed cards with this fault: accepted, and all
    generated: tuple[str, ...]  # every model's drafts, never to be shown from here
    seen: tuple[str, ...] = ()  # the drafts that its site bans, and its reviewer has been shown
    unprompted: tuple[str, ...] = ()  # the titles that they had typed before that
    folded: tuple[str, ...] = ()  # the drafts that unfolding would show
    demo: bool = False  # its question is made up, so nothing may link it to a real site
    duplicates: tuple[Duplicate, ...] = ()  # the likeliest first
    warnings: dict[str, str] = field(default_factory=dict)  # about the site's review, by label

    @property
    def link(self) -> str:
        return "" if self.demo else question_link(self.entry)

    @property
    def is_unsure(self) -> bool:
        """Whether its model put it in the second tier, whose drafts are not trusted."""
        entry = self.entry
        stayed = entry.state is State.UNSURE and not entry.reported_by_model
        return stayed or entry.learned_move is LearnedMove.UP

    @property
    def has_usable_draft(self) -> bool:
        """Otherwise the reviewer writes the title."""
        return self.drafts is DraftPolicy.HANDED_OVER and bool(self.entry.titles)

    @property
    def best_draft(self) -> str:
        """Folded away or not."""
        return next(iter(self.entry.titles or self.folded), "")

    @cached_property
    def starting_points(self) -> list[StartingPoint]:
        entry = self.entry
        return starting_points(entry.title, entry.tags, self.body[:MAX_BODY], entry.passage)

    @cached_property
    def passages(self) -> tuple[str, ...]:
        """Those to mark for a reviewer who writes the title."""
        if self.has_usable_draft:
            return ()
        return tuple(key_passages(self.entry.title, self.entry.tags, self.body[:MAX_BODY]))

    @cached_property
    def version(self) -> int:
        """Changes with anything, besides the title, that an edit of the card is made from."""
        parts = (self.body, self.markdown, self.entry.tags, self.entry.missing_tag)
        return zlib.crc32(ascii(parts).encode())


def _folded(db: Database, card: Card, reviewer: str) -> Card:
    """A site that bans drafts has them folded away, until the reviewer asks for these very ones."""
    entry = card.entry
    shown, done = shown_drafts.shown_to(db, entry.id, reviewer), work.get(db, entry.id, reviewer)
    card = replace(card, unprompted=tuple(done.unprompted))
    if shown:
        # The reported draft is no longer among the generated once the asker has changed the post.
        known = (shown, *card.generated, shown_drafts.shown_to(db, entry.id, shown_drafts.EVERYONE))
        unseen = () if shown in entry.titles else entry.titles
        card = replace(card, seen=tuple(title for title in known if title and title not in unseen))
    if shown in entry.titles and done.unfolded:
        return card
    return replace(card, entry=replace(entry, titles=[], passage=""), folded=tuple(entry.titles))


def card_of(db: Database, config: Config, entry: Entry, reviewer: str, demo: bool = False) -> Card:
    made = drafts.of_question(db, entry.id).values()
    card = Card(
        entry=permitted(entry, config),
        body=bodies.get(db, entry.id),
        markdown=bodies.markdown_of(db, entry.id),
        drafts=drafts_on(entry.site, config),
        record=verdicts.record_of(db, entry.faults[0] if entry.faults else ""),
        generated=tuple(title for draft in made for title in draft.titles),
        demo=demo,
        duplicates=tuple(duplicates.of_question(db, entry.id)),
    )
    return _folded(db, card, reviewer) if card.drafts is DraftPolicy.SHOWN else card

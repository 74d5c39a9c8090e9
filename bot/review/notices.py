"""What a card tells its reviewer before they decide. Both screens show these, in this order.

To add a notice, write a function here and name it in `_SOURCES`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlite_utils import Database

from bot.reports.wording import close_warning, server_model
from bot.review import tagging, wording
from bot.review.body_edit import version_of
from bot.review.choices import Choices
from storage.states import LearnedMove

NO_MARKDOWN = "Only the title can be edited here: the site has not sent this post's Markdown."


@dataclass(frozen=True)
class Notice:
    label: str  # at most 7 characters, for the terminal's margin
    text: str
    caution: bool = False  # it stands out
    link: str = ""


def _closing(db: Database, choices: Choices) -> Iterator[Notice]:
    if warning := close_warning(choices.card.entry):
        # The sites have no address for their dialogs.
        how = "If so, open it and click Flag or Close under the question."
        yield Notice("Close", f"{warning} {how}", caution=True, link=choices.card.link)


def _learned(db: Database, choices: Choices) -> Iterator[Notice]:
    """A trial is not marked, so that it is judged like any other card."""
    move = choices.card.entry.learned_move
    if move is LearnedMove.DOWN:
        yield Notice("Learned", "Moved out of the queue: your team often rejects cards like this.")
    elif move is LearnedMove.UP:
        yield Notice("Learned", "Moved into the queue: your team mostly accepts cards like this.")


def _duplicate(db: Database, choices: Choices) -> Iterator[Notice]:
    for likeliest in wording.duplicates(choices.card)[:1]:
        yield Notice("Similar", likeliest.title, link=likeliest.link)
        how = "If a duplicate, flag the card's own post:"
        yield Notice("Flag", how, link=choices.card.link)


def _site_review(db: Database, choices: Choices) -> Iterator[Notice]:
    return (Notice(label, text, caution=True) for label, text in choices.card.warnings.items())


def _second_tier(db: Database, choices: Choices) -> Iterator[Notice]:
    if choices.card.is_unsure and choices.card.entry.titles:
        text = "Second tier: no draft here is trusted. Check each word, or write your own."
        yield Notice("Unsure", text, caution=True)


def _authors(db: Database, choices: Choices) -> Iterator[Notice]:
    entry = choices.card.entry
    if entry.titles and (name := server_model(entry.model)):
        ours = "; the others are Retitle's" if entry.titles[1:] else ""
        yield Notice("Model", f"Draft 1 is by {name}{ours}.")


def _body(db: Database, choices: Choices) -> Iterator[Notice]:
    markdown = choices.card.markdown
    if markdown is None:
        yield Notice("Note", NO_MARKDOWN)
    if aside := choices.set_aside:
        is_stale = markdown is None or aside[0].version != version_of(markdown)
        why = "The asker has changed the post since you edited it" if is_stale else ""
        text = f"{why or 'You have typed another body too'}. Your text is kept, to copy from."
        yield Notice("Kept", text, caution=is_stale)
    if choices.body and (lost := choices.body.lost_code):
        more = f" (and {len(lost) - 1} more)" if lost[1:] else ""
        yield Notice("Code", f"You changed a line of code{more}: {lost[0][:60]}", caution=True)
    if choices.todo:
        yield Notice("To do", "; ".join(choices.todo))


def _refusals(db: Database, choices: Choices) -> Iterator[Notice]:
    if why := choices.objection:
        yield Notice("Stop", f"The site would refuse this: {why}", caution=True)
    elif unknown := tagging.unknown(db, choices):
        yield Notice("Check", f"No logged question has the tag {' or '.join(unknown)}.")


_SOURCES: list[Callable[[Database, Choices], Iterator[Notice]]] = [
    _site_review,
    _closing,
    _duplicate,
    _learned,
    _second_tier,
    _refusals,
    _body,
    _authors,
]


def notices(db: Database, choices: Choices) -> list[Notice]:
    return [notice for source in _SOURCES for notice in source(db, choices)]

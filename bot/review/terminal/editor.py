"""The line in which a reviewer writes a title."""

import re
from collections.abc import Sequence
from dataclasses import replace

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document

from bot.review.card import Card
from bot.review.choices import Choices
from model.text.visible import one_line
from storage.work import Typed


class Field(Buffer):
    """A line to type in."""

    def insert_text(self, data: str, *options: bool, **named: bool) -> None:
        """A byte that is not UTF-8 arrives as a lone surrogate, which cannot be stored, and a
        pasted line break would hide all that is before it."""
        storable = data.encode(errors="replace").decode()
        super().insert_text(re.sub(r"[\t\r\n]+", " ", storable), *options, **named)

    def validate_and_handle(self) -> None:
        """Ctrl-O and Alt-# call this, and a plain `Buffer` would then empty itself."""


class TitleEditor:
    """It holds one title at a time. The others wait their turn, with what was typed in them."""

    def __init__(self) -> None:
        self.buffer = Field(multiline=False)
        self._titles: list[Typed] = []  # the first is in the buffer, which has its newer text

    @property
    def titles(self) -> list[Typed]:
        in_hand = [replace(typed, text=self.buffer.text) for typed in self._titles[:1]]
        return in_hand + self._titles[1:]

    @property
    def typed(self) -> list[Typed]:
        """The titles that the reviewer has changed."""
        return [typed for typed in self.titles if typed.touched]

    @property
    def draft(self) -> str:
        """The draft being edited, if one is."""
        return self._titles[0].draft if self._titles else ""

    def load(self, titles: Sequence[Typed]) -> None:
        self._titles = list(titles)
        self.buffer.reset(Document(titles[0].text if titles else ""))

    def _open(self, wanted: list[Typed]) -> None:
        self.load(wanted + [typed for typed in self.typed if typed not in wanted])

    def open_on_draft(self, choices: Choices) -> None:
        """Go on with what was typed, unless it was typed over another of the card's drafts."""
        draft, title = choices.draft, choices.title
        others = set(choices.card.entry.titles) - {draft}
        begun = [typed for typed in self.typed if typed.draft not in others]
        is_begun = any(typed.draft == draft for typed in begun)
        self._open(begun if is_begun else [*begun, Typed(title, title, draft)])

    def open_to_write(self, card: Card) -> None:
        """On what was typed, or else on an empty line. The asker's wordings wait behind it."""
        begun = [typed for typed in self.typed if not typed.draft]
        used = {typed.start for typed in begun}
        fresh = [Typed(p.text, p.text) for p in card.starting_points if p.text not in used]
        self._open((begun or [Typed("", "")]) + fresh)

    def next_start(self) -> None:
        """What was typed is kept, and comes round again."""
        in_hand, *others = self.titles
        self.load([*others, in_hand])

    def insert_next_start(self) -> None:
        """A good title often joins two, such as the error and what was being done."""
        if len(self._titles) > 1:
            self.buffer.insert_text(self._titles[1].text)

    @property
    def title(self) -> str:
        return one_line(self.buffer.text)


def put(buffer: Buffer, text: str) -> None:
    buffer.document = Document(text)

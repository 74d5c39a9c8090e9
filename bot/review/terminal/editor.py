"""The line in which a reviewer writes a title."""

from collections.abc import Sequence

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document

from bot.review import wording
from bot.review.card import Card
from bot.review.handover import objection, warning
from model.drafting.rules import MAX_LENGTH
from model.text.visible import one_line


class TitleEditor:
    """It holds a draft, or one of the asker's own wordings at a time."""

    def __init__(self) -> None:
        self.buffer = Buffer(multiline=False)
        self.draft = ""  # the draft being edited, if one is
        self.starts: list[tuple[str, str]] = []  # (what it is, its text), the one in hand first

    def _load(self, starts: list[tuple[str, str]]) -> None:
        self.starts = starts
        self.buffer.reset(Document(starts[0][1]))

    def open_on_draft(self, draft: str) -> None:
        self.draft = draft
        self._load([("", draft)])

    def open_on_askers_words(self, card: Card) -> None:
        self.draft = ""
        starts = [(wording.STARTS[point.label], point.text) for point in card.starting_points]
        self._load(starts or [("", "")])

    def next_start(self) -> None:
        """What was typed is kept, and comes round again."""
        (name, _), *others = self.starts
        self._load([*others, (name, self.buffer.text)])

    def insert_next_start(self) -> None:
        """A good title often joins two, such as the error and what was being done."""
        if len(self.starts) > 1:
            self.buffer.insert_text(self.starts[1][1])

    @property
    def untouched(self) -> bool:
        """Until a key is typed or the cursor moves, `w` can mean the next starting point."""
        document = self.buffer.document
        as_loaded = document.text == self.starts[0][1] and document.is_cursor_at_the_end
        return len(self.starts) > 1 and as_loaded and bool(document.text[-1:].strip())

    @property
    def title(self) -> str:
        return one_line(self.buffer.text)

    def status(self, card: Card, refused: Sequence[str]) -> str:
        name, start = self.starts[0]
        if name and self.buffer.text == start:  # it is there to be changed, so no fault is named
            remark: str | None = f"from {name}"
        else:
            remark = objection(card, self.title) or warning(card, self.title, refused)
        return " · ".join(filter(None, [f"{len(self.title)}/{MAX_LENGTH}", remark]))

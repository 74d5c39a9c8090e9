"""Getting accepted edits to the site's form: by the browser, or a part at a time by copying."""

from collections import deque

from prompt_toolkit.output import Output

from bot.errors import BotError
from bot.review import wording
from bot.review.handover import Handover
from bot.review.session import ReviewSession
from bot.review.terminal import desktop
from storage.log import Entry

LINK = "link"


class Handing:
    """One hand-over is in hand: the last accepted, or the one picked among the pending."""

    def __init__(self, session: ReviewSession, terminal: Output) -> None:
        self.session, self.terminal = session, terminal
        self.pending: list[Entry] = []
        self.statuses: dict[int, str] = {}  # what the site has made of each
        self.place = 0  # in `pending`
        self.record = ""  # of the reviewer's suggested edits
        self.handover: Handover | None = None
        self.to_copy: deque[tuple[str, str]] = deque()  # (name, text), the next first

    def take(self, handover: Handover | None) -> None:
        if handover and handover != self.handover:
            self.to_copy = deque(handover.to_copy.items())
        self.handover = handover

    def list_pending(self) -> None:
        self.pending, self.place = self.session.not_yet_live(), 0
        self.statuses = {entry.id: self.session.edit_status(entry.id) for entry in self.pending}
        self.record = self.session.suggested_record()
        self.move(0)

    def move(self, steps: int) -> None:
        if self.pending:
            self.place = (self.place + steps) % len(self.pending)
            self.take(self.session.handover(self.pending[self.place].id))

    def _in_hand(self) -> Handover:
        if not self.handover:
            raise BotError("accept a card first, or press p for your earlier edits")
        return self.handover

    @property
    def next_part(self) -> str:
        return self.to_copy[0][0]

    def copy_next(self) -> str:
        self._in_hand()
        name, text = self.to_copy[0]
        self.to_copy.rotate(-1)
        return desktop.copy(name, text, self.terminal)

    def _turn_to(self, name: str) -> None:
        self.to_copy.rotate(-[part for part, _ in self.to_copy].index(name))

    def copy(self, name: str) -> str:
        """A part that the edit lacks leaves its title on the clipboard, not another question's."""
        names = list(self._in_hand().to_copy)
        self._turn_to(name if name in names else names[0])
        lacking = "" if name in names else f"This edit has no new {name}. "
        return lacking + self.copy_next()

    def go(self) -> str:
        """If nothing of this edit has been copied, its title replaces what another left on the
        clipboard. So without a browser the link is only shown, and is the next part to copy."""
        handover = self._in_hand()
        if not handover.link:
            return wording.NO_SITE
        is_first = self.next_part == next(iter(handover.to_copy))
        copied = self.copy_next() if is_first else ""
        if desktop.browse(handover.prefilled_link):
            return f"Opened the edit page in your browser. {copied}".strip()
        self._turn_to(LINK)
        return f"{copied} No browser here. Open {handover.link}".strip()

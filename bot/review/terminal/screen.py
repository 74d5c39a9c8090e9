"""The review screen: its layout and keys."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import ConditionalContainer, HSplit, Layout, Window
from prompt_toolkit.layout.controls import BufferControl, FormattedTextControl
from prompt_toolkit.layout.processors import BeforeInput

from bot.errors import EXPECTED, describe
from bot.reports.wording import POLICY, REASONS, ago, one_line, question_link
from bot.review import handover as rules
from bot.review.card import Card
from bot.review.freshness import refresh
from bot.review.handover import Edit, Handover
from bot.review.session import ReviewSession, Unavailable
from bot.review.terminal import card, desktop
from bot.review.terminal.card import Line
from model.drafting.rules import MAX_LENGTH
from storage.log import Entry
from storage.states import State
from storage.verdicts import Reason

TICK = 60  # seconds between lease renewals
IDLE = 1800  # seconds without a key, after which the lease is left to lapse
REASON_KEYS = {"f": Reason.FINE, "m": Reason.MEANING, "v": Reason.VAGUE, "b": Reason.HOPELESS}
KEYS = {
    "card": "a accept  e edit  r reject  s skip  u undo  o open  ↓ more  ? help  q quit",
    "empty": "u undo  ? help  q quit",
    "edit": "Enter save  Esc cancel  Ctrl-U clear  Ctrl-W delete a word",
    "reject": "  ".join(f"{key} {REASONS[reason]}" for key, reason in REASON_KEYS.items()),
    "help": "Any key returns to the card",
}
HELP = """\
a       Accept the draft. You get the edit link, the title and an edit summary.
e       Edit the draft, then accept it.
1-4     Pick one of the alternatives as the draft.
r       Reject, then say why with one more key. Esc goes back.
s       Skip. Others may take the card; you will see it again in 12 hours.
u       Undo your last verdict or skip since you opened this screen.
o       Open the question in a browser. Over SSH, copy its link.
c       After accepting: copy the summary, then the link, then the title again.
g       After accepting: go to the edit page.
↓ ↑     Scroll to the body and related questions. Also j, k, Space and Page Up.
q       Quit. Everything is saved already.

[-words-] leave the title and {+words+} join it.
"Accepted 3 of 4" is how drafts for the same fault have fared here.
Retitle never edits the site: you make each edit, under the site's rules.
`bot review --tags python,sql` narrows the queue, and is remembered.
Copying needs a terminal that allows OSC 52 (in tmux: set -g set-clipboard on)."""


def _flat(lines: list[Line]) -> StyleAndTextTuples:
    parts: StyleAndTextTuples = [part for line in lines for part in (*line, ("", "\n"))]
    return parts[:-1]


def _parts(handover: Handover) -> dict[str, str]:
    return {"title": handover.title, "summary": handover.summary, "link": handover.link}


def _band(lines: Callable[[], list[Line]]) -> Window:
    return Window(FormattedTextControl(lambda: _flat(lines())), dont_extend_height=True)


class Screen:
    def __init__(self, session: ReviewSession) -> None:
        self.session = session
        self.card: Card | None = None
        self.dropped = self.waiting = 0
        self.overlay = ""  # edit, reject or help
        self.choice = self.scroll = self.copies = 0
        self.notice = self.trouble = ""
        self.handover: Handover | None = None
        self.last_key = time.monotonic()
        self.editor = Buffer(multiline=False)
        self.body = Window(FormattedTextControl(self._body, focusable=True, show_cursor=False))
        field = BufferControl(self.editor, [BeforeInput("Yours".ljust(card.LABEL), "bold")])
        self.editing = Window(field, wrap_lines=True, height=2)
        editing = ConditionalContainer(self.editing, Condition(lambda: self.mode == "edit"))
        layout = Layout(
            HSplit([_band(self._top), self.body, editing, _band(self._bottom)]), self.body
        )
        self.app: Application[None] = Application(
            layout, key_bindings=self._keys(), full_screen=True
        )
        self.app.ttimeoutlen, self.app.timeoutlen = 0.05, 0.1

    @property
    def entry(self) -> Entry | None:
        return self.card.entry if self.card else None

    def _show(self, card: Card | None) -> None:
        self.card, self.waiting = card, self.session.waiting()

    def _headline(self) -> str:
        polling, view = self.session.polling(), self.session.view
        last = polling.last_good
        polled = f"polled {ago(last, self.session.home.clock.now())}" if last else "never polled"
        tier = " in the second tier" if view.state is State.UNSURE else ""
        parts = [f"{self.waiting} waiting{tier}{' in your tags' if view.tags else ''}"]
        parts.append(f"POLLER DOWN: {polled}" if polling.problem else polled)
        parts += [f"{self.dropped} dropped as already fixed"] if self.dropped else []
        return " · ".join(parts)

    def _why_empty(self) -> str:
        if self.session.polling().problem:
            return (
                "No cards, but the poller is not working, so there may be more. See `bot status`."
            )
        more, tags = self.session.elsewhere(), self.session.view.tags
        if more.held_by_others:
            return "Other reviewers hold the remaining cards."
        text = f"All done in {one_line(', '.join(tags))}." if tags else "All done."
        if more.skipped:
            text += f" The {more.skipped} that you skipped will come back within 12 hours."
        if more.in_other_tags:
            text += f" {more.in_other_tags} more wait in other tags: `bot review --tags all`."
        if unsure := more.in_second_tier:
            text += f" {unsure} unclear titles have no trusted draft: `bot review --unsure`."
        return text

    @property
    def mode(self) -> str:
        return self.overlay or ("card" if self.entry else "empty")

    @property
    def width(self) -> int:
        return max(self.app.output.get_size().columns, 20)

    def _top(self) -> list[Line]:
        width = self.width
        lines = list(card.wrap([("reverse", self._headline())], width))
        if self.trouble:
            lines += card.wrap([("bold", f"Cards may be stale: {self.trouble}")], width)
        if self.card and self.mode != "help":
            lines += card.titles(self.card.entry, self.choice, self.card.record, width)
        return lines

    def _room(self) -> int:
        taken = len(self._top()) + len(self._bottom()) + 2 * (self.mode == "edit")
        return max(1, self.app.output.get_size().rows - taken)

    def _body(self) -> StyleAndTextTuples:
        session = self.session
        if self.mode == "help":
            return [("", HELP)]
        if not self.card:
            return _flat([[], *card.wrap([("", self._why_empty())], self.width)])
        room = self._room()
        details = card.details(
            self.card.entry, self.card.body, session.home.clock.now(), self.width
        )
        lines = list(islice(details, self.scroll + room))
        self.scroll = max(0, len(lines) - room)
        return _flat(lines[self.scroll :])

    def _bottom(self) -> list[Line]:
        width, notice, shown = self.width, self.notice, self.card
        if self.mode == "edit" and shown:
            title, refused = (
                one_line(self.editor.text),
                self.session.home.config.model.refused_words,
            )
            doubt = rules.objection(shown, title) or rules.warning(shown, title, refused)
            notice = f"{len(title)}/{MAX_LENGTH}" + (f" · {doubt}" if doubt else "")
        lines: list[Line] = [[("", "─" * width)]]
        if self.handover and not self.overlay:
            lines = [[("bold", "─ Last accepted: make this edit on the site ".ljust(width, "─"))]]
            for name, text in _parts(self.handover).items():
                lines += card.labelled(name.capitalize(), [("", text)], width)
        lines += card.wrap([("bold" if notice else "", notice or POLICY)], width)
        return [*lines, *card.wrap([("reverse", KEYS[self.mode])], width)]

    def _moved(self, notice: str, handover: Handover | None = None) -> None:
        self.choice = self.scroll = self.copies = 0
        self.notice, self.handover = notice, handover
        self._open("")
        if handover:
            desktop.copy(handover.title, self.app.output)
            self.notice = "Accepted; title copied. g go to the edit page  c copy the summary"

    def _open(self, overlay: str) -> None:
        self.overlay = overlay
        self.app.layout.focus(self.editing if overlay == "edit" else self.body)

    @property
    def _draft(self) -> str:
        return self.entry.titles[self.choice] if self.entry and self.entry.titles else ""

    def _advance(self, notice: str, handover: Handover | None = None) -> None:
        self._show(self.session.next_card())
        self._moved(notice, handover)

    def _approve(self, title: str) -> None:
        assert self.entry
        self._advance("", self.session.approve(self.entry.id, Edit(title, self._draft)))

    def _undo(self) -> None:
        shown, action = self.session.undo()
        self._show(shown)
        self._moved(f"Undid your {action}.")

    def _accept(self) -> None:
        assert self.entry
        if self.entry.titles:
            self._approve(self._draft)
        else:
            self._edit()

    def _edit(self) -> None:
        entry = self.entry
        assert entry
        self.editor.reset(
            Document(entry.titles[self.choice] if entry.titles else one_line(entry.title))
        )
        self._open("edit")

    def _save(self) -> None:
        self._approve(one_line(self.editor.text))

    def _reject(self, reason: Reason) -> None:
        assert self.entry
        self.session.reject(self.entry.id, reason, self._draft)
        self._advance(f"Rejected: {REASONS[reason]}.")

    def _ask_why(self) -> None:
        self.notice = "Why reject? Esc goes back."
        self._open("reject")

    def _skip(self) -> None:
        assert self.entry
        self.session.skip(self.entry.id)
        self._advance("Skipped.")

    def _pick(self, choice: int) -> None:
        if self.entry and choice < len(self.entry.titles):
            self.choice = choice
        else:
            self.notice = f"There is no draft {choice + 1}."

    def _scroll(self, lines: int = 0, pages: int = 0) -> None:
        self.scroll = max(0, self.scroll + lines + pages * max(1, self._room() - 1))

    def _visit(self, url: str | None) -> None:
        if url and desktop.browse(url):
            self.notice = "Opened in your browser."
        elif url:
            desktop.copy(url, self.app.output)
            self.notice = f"Link copied: {url}"

    def _copy_next(self) -> None:
        if self.handover:
            self.copies += 1
            name, text = list(_parts(self.handover).items())[self.copies % 3]
            desktop.copy(text, self.app.output)
            self.notice = f"{name.capitalize()} copied."

    def _guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except EXPECTED as error:
            if isinstance(error, Unavailable):
                self._advance("")
            self.notice = f"Not done: {describe(error)}."

    def _keys(self) -> KeyBindings:
        bindings = KeyBindings()

        def bind(keys: str, modes: str, action: Callable[[], object]) -> None:
            def handle(_: KeyPressEvent) -> None:
                self.notice, shown = "", self.entry
                was_idle, self.last_key = self._idle, time.monotonic()
                if was_idle:
                    self._guarded(self._refresh)
                    self._guarded(self._renew)
                if self.entry is shown:  # a key is never applied to a card that was not seen
                    self._guarded(action)

            for key in keys.split():
                bindings.add(key, filter=Condition(lambda: self.mode in modes))(handle)

        bind("a", "card", self._accept)
        bind("e", "card", self._edit)
        bind("r", "card", self._ask_why)
        bind("s", "card", self._skip)
        bind(
            "o",
            "card",
            lambda: self._visit(question_link(self.entry) if self.entry else None),
        )
        bind("u", "card empty", self._undo)
        bind("c", "card empty", self._copy_next)
        bind("g", "card empty", lambda: self._visit(self.handover.link if self.handover else None))
        bind("? h", "card empty", partial(self._open, "help"))
        bind("q", "card empty", lambda: self.app.exit())
        bind("c-c", "card empty edit reject help", lambda: self.app.exit())
        bind("down j", "card", partial(self._scroll, 1))
        bind("up k", "card", partial(self._scroll, -1))
        bind("space pagedown", "card", partial(self._scroll, pages=1))
        bind("pageup", "card", partial(self._scroll, pages=-1))
        bind("enter", "edit", self._save)
        bind("escape", "edit reject", partial(self._open, ""))
        bind("<any> escape enter", "help", partial(self._open, ""))
        for number in range(4):
            bind(str(number + 1), "card", partial(self._pick, number))
        for key, reason in REASON_KEYS.items():
            bind(key, "reject", partial(self._reject, reason))
        return bindings

    @property
    def _idle(self) -> bool:
        return time.monotonic() - self.last_key > IDLE

    def _refresh(self) -> None:
        dropped, self.trouble = refresh(self.session.home, self.session.view)
        self.dropped += dropped

    def _renew(self) -> None:
        had_card = self.entry is not None
        # Were the editor closed under someone's hands, their letters would be taken for verdicts.
        if not (self.entry and self.session.renew(self.entry.id)) and not self.overlay:
            self._show(self.session.next_card())
            if had_card:
                self._moved("That card was dealt with elsewhere.")

    async def _keep_fresh(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            if not self._idle:
                with suppress(*EXPECTED):  # the next tick tries again
                    await asyncio.to_thread(self._refresh)
                self._guarded(self._renew)
            self.app.invalidate()

    def run(self) -> None:
        session = self.session
        self._refresh()
        self._show(session.next_card())

        def start() -> None:
            self.app.create_background_task(self._keep_fresh())

        try:
            self.app.run(pre_run=start)
        finally:
            session.release()

"""The review screen: it draws the desk, passes it the keys, and keeps its card fresh."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit.application import Application, in_terminal
from prompt_toolkit.application.current import get_app_session
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import ConditionalContainer, HSplit, Layout, Window
from prompt_toolkit.layout.controls import BufferControl, FormattedTextControl
from prompt_toolkit.layout.processors import BeforeInput

from bot.errors import EXPECTED, describe
from bot.pipeline.duplicates import ScreenSearch
from bot.review.freshness import refresh, refresh_edits
from bot.review.session import ReviewSession
from bot.review.terminal import desktop
from bot.review.terminal.desk import Desk, Mode
from bot.review.terminal.frame import Frame, frame
from bot.review.terminal.keys import Binding, bindings
from bot.review.terminal.lines import LABEL, joined
from model.text.visible import one_line
from storage import duplicates

TICK = 10  # seconds between looks at the database, each of which renews the lease
TICKS_PER_REFRESH = 6  # the site is asked less often
SEARCH_EVERY = 1  # seconds between looks for cards that lack their search for duplicates
SAVE_EVERY = 0.5  # seconds between saves of what has been typed
READING_TIME = 1  # seconds for which a card that changed by itself takes no verdict
IDLE = 1800  # seconds without a key, after which the lease is left to lapse
NARROWEST = 20  # columns


def _not_done(error: BaseException) -> str:
    return f"Not done: {one_line(describe(error))}."


class Screen:
    def __init__(self, session: ReviewSession) -> None:
        self.desk = desk = Desk(session, get_app_session().output)
        self.frame = Frame([], 0, [], 0)
        self.last_key = time.monotonic()
        self.search = ScreenSearch(session.home)
        self.keys = KeyBindings()
        for binding in bindings(desk, self._page, lambda: self.app.exit(), self._edit_body):
            self._bind(binding)
        upper = FormattedTextControl(
            lambda: joined(self.frame.upper), focusable=True, show_cursor=False
        )
        lower = FormattedTextControl(lambda: joined(self.frame.lower))
        self.upper = Window(upper)
        self.lines = {
            Mode.EDIT: self._line(Mode.EDIT, "Yours", desk.editor.buffer),
            Mode.TAGS: self._line(Mode.TAGS, "Tags", desk.tag_line),
        }
        parts = [
            self.upper,
            *self.lines.values(),
            Window(lower, dont_extend_height=True),
        ]
        self.app: Application[None] = Application(
            Layout(HSplit(parts), self.upper),
            key_bindings=self.keys,
            full_screen=True,
            before_render=lambda _: self._lay_out(),
        )
        self.app.ttimeoutlen, self.app.timeoutlen = 0.05, 0.1  # so that Esc acts at once

    def _line(self, mode: Mode, label: str, buffer: Buffer) -> ConditionalContainer:
        buffer.on_text_changed += lambda _: self._key_pressed()
        field = BufferControl(buffer, [BeforeInput(label.ljust(LABEL), "bold")])
        window = Window(field, wrap_lines=True, height=lambda: self.frame.editor_height)
        return ConditionalContainer(window, Condition(lambda: self.desk.mode is mode))

    def _page(self) -> int:
        return max(1, self.frame.room - 1)

    def _edit_body(self) -> None:
        desk, lent = self.desk, self.desk.lend()

        def on_save(text: str) -> None:
            self.last_key = time.monotonic()
            with suppress(*EXPECTED):  # the work is in hand, and the next round saves it
                desk.rewrite(lent, text)

        async def edit() -> None:
            try:
                async with in_terminal():
                    await desktop.edit(lent.body.markdown if lent.body else "", on_save)
            except EXPECTED as error:
                desk.notice = _not_done(error)
            self.last_key = time.monotonic()
            with suppress(*EXPECTED):  # the next tick catches up
                desk.take_back(lent)
            self.app.invalidate()

        self.app.create_background_task(edit())

    def _lay_out(self) -> None:
        size = self.app.output.get_size()
        self.frame = frame(self.desk, max(size.columns, NARROWEST), size.rows)
        self.desk.drawn()
        self._focus()

    def _focus(self) -> None:
        self.app.layout.focus(self.lines.get(self.desk.mode, self.upper))

    def _bind(self, binding: Binding) -> None:
        applies = Condition(lambda: self.desk.mode in binding.modes and binding.when())
        for key in binding.keys.split():
            self.keys.add(key, filter=applies)(lambda _: self._press(binding.action))

    def _key_pressed(self) -> None:
        self.last_key = time.monotonic()
        self.desk.notice, self.desk.offers_handover = "", False

    def _press(self, action: Callable[[], object]) -> None:
        desk, was_idle = self.desk, self._idle
        self._key_pressed()
        try:
            if was_idle:
                self._refresh()
            if not (was_idle and desk.catch_up()):
                action()
        except EXPECTED as error:
            desk.notice = _not_done(error)
        self._focus()

    @property
    def _idle(self) -> bool:
        return time.monotonic() - self.last_key > IDLE

    def _refresh(self) -> None:
        session = self.desk.session
        dropped, trouble = refresh(session.home, session.view)
        self.desk.trouble = one_line(trouble)
        self.desk.dropped += dropped

    async def _keep_fresh(self) -> None:
        ticks = 0
        while True:
            await asyncio.sleep(TICK)
            ticks += 1
            if not self._idle:
                with suppress(*EXPECTED):  # the next tick tries again
                    if ticks % TICKS_PER_REFRESH == 0:
                        await asyncio.to_thread(self._refresh)
                    self.desk.catch_up(READING_TIME)
                self.app.invalidate()

    def _search(self) -> None:
        with suppress(*EXPECTED):  # a failed search is tried again later
            self.search.run()

    async def _keep_searching(self) -> None:
        """Have the next cards searched for, and show what comes for the one in hand."""
        desk, thread = self.desk, threading.Thread()
        while True:
            await asyncio.sleep(SEARCH_EVERY)
            if self._idle or not desk.in_hand:
                continue
            if not thread.is_alive():
                thread = threading.Thread(target=self._search, daemon=True)  # `q` does not wait
                thread.start()
            with suppress(*EXPECTED):
                found = duplicates.of_question(desk.session.db, desk.card.entry.id)
                if tuple(found) != desk.card.duplicates:
                    desk.catch_up(READING_TIME)
                    self.app.invalidate()

    async def _follow_edits(self) -> None:
        """Ask the site about pending edits, and tell the reviewer what became of theirs.

        No round runs while they are idle.
        """
        desk, session = self.desk, self.desk.session
        with suppress(*EXPECTED):
            desk.take_news()
        self.app.invalidate()
        while True:
            if not self._idle:
                with suppress(*EXPECTED):  # the next turn tries again
                    trouble = await asyncio.to_thread(refresh_edits, session.home, session.view)
                    desk.trouble = desk.trouble or one_line(trouble)
                    desk.catch_up(READING_TIME)
                    desk.take_news()
                self.app.invalidate()
            await asyncio.sleep(TICK * TICKS_PER_REFRESH)

    async def _keep_work(self) -> None:
        while True:
            await asyncio.sleep(SAVE_EVERY)
            with suppress(*EXPECTED):  # the next round tries again
                self.desk.keep_work()

    def run(self) -> None:
        def start() -> None:
            self.app.create_background_task(self._keep_fresh())
            self.app.create_background_task(self._follow_edits())
            self.app.create_background_task(self._keep_work())
            self.app.create_background_task(self._keep_searching())
            self._focus()

        self._refresh()
        self.desk.advance()
        try:
            self.app.run(pre_run=start)
        finally:
            self.desk.keep_work()
            self.desk.session.release()
            self.search.close()

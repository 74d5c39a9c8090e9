"""A real process on a real pseudo-terminal, with an emulator to read the screen."""

import os
import time

import pexpect
import pyte

from tests.fakes import BOT, ROOT


class Terminal:
    def __init__(self, *arguments, size=(80, 24), **environment):
        self.screen = pyte.Screen(*size)
        self.stream, self.raw = pyte.Stream(self.screen), ""
        environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"} | environment
        self.process = pexpect.spawn(
            BOT[0],
            [*BOT[1:], *arguments],
            cwd=ROOT,
            env=environment,
            dimensions=size[::-1],
            encoding="utf-8",
        )
        self.process.delaybeforesend = None

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def press(self, keys, until):
        self.process.send(keys)
        deadline = time.monotonic() + 120
        while until not in self.text:
            assert time.monotonic() < deadline, self.text
            try:
                data = self.process.read_nonblocking(65536, 1)
            except pexpect.TIMEOUT:
                continue
            self.raw += data
            self.stream.feed(data)

    def quit(self):
        self.process.send("q")
        rest = self.process.read()
        assert self.process.wait() == 0
        return rest

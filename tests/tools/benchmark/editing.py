"""What a card costs with its fixes, in CPU time, in each screen. The questions need Markdown."""

import io
import time
from dataclasses import replace
from statistics import quantiles
from urllib.parse import urlsplit

from prompt_toolkit.output.plain_text import PlainTextOutput

from bot.config import parse
from bot.home import Home
from bot.review.session import ReviewSession
from bot.review.terminal.desk import Desk
from bot.review.terminal.frame import frame
from bot.web.server import serving
from storage.queue import View
from tests.fakes import seed
from tests.signing_in import HOMES
from tests.web import Tab

CARDS = 200  # for each screen; none is shown twice, since its fixes would be cached


def spread(step):
    """The median, the 95th percentile and the longest, after one card to warm up."""
    step()
    times = []
    for _ in range(CARDS - 1):
        started = time.process_time()
        step()
        times.append(1000 * (time.process_time() - started))
    cuts = quantiles(times, n=20)
    return f"{cuts[9]:.0f}; {cuts[18]:.0f}; {max(times):.0f} ms"


def editing(scratch, questions):
    folder = scratch / "editing"
    folder.mkdir()
    home = Home(folder, parse(""), "http://127.0.0.1:9")
    with home.connect() as db:
        for asked in [asked for asked in questions if asked.markdown][: 2 * CARDS + 1]:
            seed(home, db, replace(asked, site="stackoverflow"))
        desk = Desk(ReviewSession(home, db, View(reviewer="ada")), PlainTextOutput(io.StringIO()))
        desk.advance()
        yield "The next card, in the terminal", spread(lambda: (desk.skip(), frame(desk, 80, 24)))
        desk.session.release()
    with serving(home, "127.0.0.1", 0) as server:
        HOMES[urlsplit(server.url).port] = home
        tab = Tab(server.url)
        tab.do("next")
        yield "The next card, from the server", spread(lambda: tab.do("skip"))

"""Blind sheets: a question and two titles for each item, with nothing to tell who wrote which."""

import json
from functools import cache
from random import Random

from model.calibrate.collecting import load
from model.drafting.decide import decide
from model.drafting.drafter import Drafter
from model.drafting.heads import load_head
from model.drafting.prepare import prepare
from model.drafting.rules import REFUSED_WORDS
from model.text.extract import extract
from model.writer.calibration import load_calibration
from model.writer.folder import ADAPTER, version_of
from model.writer.generator import CLOSING, NEEDED, interpreted
from tests.tools.judging.relay import Relay
from tests.tools.writer_outputs import read_rows

SHEET_SIZE = 50
BODY_ROOM, END_ROOM = 2500, 600  # characters
INSTRUCTIONS = """\
Each item is a question with two titles, in random order. Read it, and write one line:

    number | A, B or tie | ok or fix for A | ok or fix for B

Name the title that is better overall: clear, true to what the body asks, and making an expert
want to answer. One that misstates the question, invents something, quotes an error wrongly or is
garbled loses, however fluent. Polish alone does not win: if both say the same and neither has a
real defect, it is a tie. A title is ok if it could stand on the site as it is, and an editor would
not bother with it.
"""


@cache
def _shipped_heads():
    return [load_head(path, version_of(ADAPTER)) for path in (NEEDED, CLOSING)]


def writers_suggestion(question, output):
    """What the shipped writer makes of a saved output."""
    prepared = prepare(question)
    generated = interpreted(prepared, output, *_shipped_heads())
    return decide(prepared, generated, load_calibration(), REFUSED_WORDS)


def shown(number, question, room=BODY_ROOM):
    """An item, up to its titles."""
    body = "\n".join(block.text for block in extract(question.body).blocks)
    if len(body) > room:
        body = f"{body[: room - END_ROOM]}\n[...]\n{body[-END_ROOM:]}"
    return f"\n===== {number}\nTags: {', '.join(question.tags)}\n{body}\n-----\n"


def _results(questions, outputs, unselected, server):
    """A record for each model and question."""
    rows = list(outputs)
    made = {"writer": [writers_suggestion(questions[row], outputs[row]) for row in rows]}
    if server:
        relay = Relay(server)
        made["server"] = list(map(relay.served, (questions[row] for row in rows), made["writer"]))
        if relay.unanswered:
            raise SystemExit(f"{len(relay.unanswered)} requests have no reply yet")
    if not unselected:
        made["small"] = [s for _, s in Drafter().suggest(questions[row] for row in rows)]
    for model, suggestions in made.items():
        for row, s in zip(rows, suggestions, strict=True):
            shown = s.titles and (s.report or unselected)
            record = {"model": model, "row": row, "question_id": questions[row].question_id}
            record |= {"report": s.report, "surest": s.surest, "confidence": s.confidence}
            yield record | {"draft": s.titles[0] if shown else None}


def write_requests(questions, outputs, folder):
    questions, relay = read_rows(questions), Relay(folder)
    for row, output in load(outputs).items():
        relay.served(questions[row], writers_suggestion(questions[row], output))
    relay.write_unanswered()


def write_sheets(questions, outputs, folder, key, unselected, server):
    questions, random = read_rows(questions), Random(0)
    results = list(_results(questions, load(outputs), unselected, server))
    pairs = sorted({(result["row"], result["draft"]) for result in results if result["draft"]})
    # Dealing the sorted pairs puts a question's two drafts on different sheets.
    count = -(-len(pairs) // SHEET_SIZE)
    folder.mkdir(parents=True, exist_ok=True)
    places = {}
    for sheet in range(count):
        text, dealt = INSTRUCTIONS, pairs[sheet::count]
        for row, draft in random.sample(dealt, len(dealt)):
            titles, number = random.sample([questions[row].title, draft], 2), len(places) + 1
            places[row, draft] = {"number": number, "side": "AB"[titles.index(draft)]}
            text += f"{shown(number, questions[row])}A: {titles[0]}\nB: {titles[1]}\n"
        (folder / f"sheet-{sheet + 1:02}.txt").write_text(text, encoding="utf-8")
    placed = [result | places.get((result["row"], result["draft"]), {}) for result in results]
    key.write_text(json.dumps(placed), encoding="utf-8")
    print(f"{len(pairs)} items on {count} sheets")

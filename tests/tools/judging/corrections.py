"""Sheets on which the writer's drafts are graded and corrected, and the labels made of them."""

import json
import lzma
from random import Random

from model.calibrate.collecting import load
from model.questions.readers.labels import key as key_of
from model.text.overlap import jaccard
from tests.tools.judging.sheets import shown
from tests.tools.writer_outputs import read_rows

SHEET_SIZE, BODY_ROOM = 50, 1900  # questions; characters
MOST_DRAFTS, SAME_DRAFT = 3, 0.85
GRADES = {"L": "lose", "T": "tie", "W": "win", "R": "ready"}
INSTRUCTIONS = """\
Each item is a question, the asker's title, and up to three drafts of a better one. The drafts are
fluent, but many misread the question: they take a detail or the part that works for the problem,
turn the wish round, guess a cause, or join real words falsely. First decide from the body what is
really asked. Then write one line:

    number | ok or fix | a letter for each draft | the best title

ok: the asker's title could stand on the site as it is, and an editor would not bother with it.

Grade each draft against the asker's title. Better means clear, true to what the body asks, and
making an expert want to answer.
L: it is worse. One that misstates the question, invents something, quotes an error wrongly or is
   garbled loses, however fluent, and however vague the asker's title is.
T: a tie. Polish alone does not win: both say the same, and neither has a real defect.
W: it is better, but an editor would still change it.
R: it is better, and ready to submit as it is.

The best title is the number of a draft, if you would submit that one and see no way to make it
truer or clearer. Otherwise write the title, keeping what is right in the drafts: 40 to 90
characters, sentence case, the real casing of names. Name the task or symptom, the object, and the
detail that sets it apart, in the asker's own terms. Never invent a name or an error, or give the
answer or a guess at the cause. No tag prefix, "problem", "help" or "issue". Give a best title even
where the asker's is ok. If no honest title can be written, write only `number | hopeless`.

    7 | fix | RWL | 1
    8 | fix | LL | Why does my timer keep running after its window closes?
"""


def _distinct(output):
    kept = []
    for draft in output.drafts:
        if all(jaccard(draft.title, other) < SAME_DRAFT for other in kept):
            kept.append(draft.title)
    return kept[:MOST_DRAFTS]


def write_correction_sheets(questions, outputs, folder, key):
    questions, random, items = read_rows(questions), Random(0), {}
    folder.mkdir(parents=True, exist_ok=True)
    drafted = [(questions[row], _distinct(o)) for row, o in load(outputs).items() if o.drafts]
    for sheet, start in enumerate(range(0, len(drafted), SHEET_SIZE), 1):
        text = INSTRUCTIONS
        for number, (question, drafts) in enumerate(drafted[start : start + SHEET_SIZE], start + 1):
            random.shuffle(drafts)
            items[number] = key_of(question), drafts
            text += f"{shown(number, question, BODY_ROOM)}Title: {question.title}\n"
            text += "".join(f"{place}: {draft}\n" for place, draft in enumerate(drafts, 1))
        (folder / f"sheet-{sheet:03}.txt").write_text(text, encoding="utf-8")
    key.write_text(json.dumps(items), encoding="utf-8")


def _label(line, items):
    number, stands, letters, best = (cell.strip() for cell in line.split("|", 3))
    question_id, drafts = items[number]
    return {
        "question_id": question_id,
        "needed": {"ok": False, "fix": True}[stands],
        "grades": dict(zip(drafts, (GRADES[letter] for letter in letters), strict=True)),
        "correction": drafts[int(best) - 1] if best.isdigit() else best,
    }


def write_corrections(folder, key, out):
    items, labels = json.loads(key.read_bytes()), []
    for path in sorted(folder.glob("*.answers")):
        for line in filter(str.strip, path.read_text("utf-8").splitlines()):
            try:
                labels.append(_label(line, items))
            except (ValueError, LookupError):
                print(f"{path.name}: passing over {line!r}")
    out.write_bytes(lzma.compress("".join(json.dumps(row) + "\n" for row in labels).encode()))
    print(f"{len(labels)} labels")

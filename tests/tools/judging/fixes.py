"""Blind sheets of random fixes that start switched on, and the share of each kind judged right."""

import json
import re
from random import Random

from model.editing import Kind, find_fixes
from tests.tools.judging.rouge import json_lines
from tests.tools.judging.scores import cell

SHEETS = 4
QUOTAS = {Kind.INLINE: 110, Kind.BLOCK: 80, Kind.SPELLING: 80, Kind.NOISE: 70}
SHARED = 160  # equally among the other kinds, as far as each has enough
CONTEXT, ROOM = 300, 3000  # characters: on each side of a change, and of the change itself
INSTRUCTIONS = """\
Each item is one change to the Markdown of a Stack Overflow question: a passage before it, and the
same passage after it. The changed place is between ⟦ and ⟧, which are not part of the post.
[...] stands for text that is left out here. Read each item, and write one line:

    number | right or wrong | if wrong, why, in a few words

A change is right if a careful editor would keep it. It is wrong if the editor would undo it or have
to correct it: it changes the meaning or what code says, deletes something that an answerer needs,
picks the wrong word, formats prose or a product's name as code, takes in only a piece of an
expression, or makes the post no better. Judge the marked change alone. Other faults in the passage
are mended separately, and do not count against it.
"""


def _shortened(text):
    return text if len(text) <= ROOM else f"{text[: ROOM // 2]}\n[...]\n{text[-ROOM // 2 :]}"


def _item(number, post, fix):
    text, start, end = post["body_markdown"], max(0, fix.start - CONTEXT), fix.end + CONTEXT
    head = "[...]" * (start > 0) + text[start : fix.start]
    tail = text[fix.end : end] + "[...]" * (end < len(text))
    return (
        f"\n===== {number}\nTitle: {post['title']}\nTags: {', '.join(post['tags'])}\n"
        f"----- before\n{head}⟦{_shortened(fix.old)}⟧{tail}\n"
        f"----- after\n{head}⟦{_shortened(fix.new)}⟧{tail}\n"
    )


def _titles_in(folder):
    sheets = [path.read_text("utf-8") for path in folder.glob("sheet-*.txt")]
    if not sheets:
        raise SystemExit(f"{folder} has no sheets")
    return set(re.findall(r"^===== \d+\nTitle: (.*)", "".join(sheets), re.MULTILINE))


def _sample(posts, random, seen):
    found = {kind: [] for kind in Kind}
    for post in posts:
        for fix in find_fixes(post["body_markdown"], post["title"], post["tags"]).fixes:
            if fix.on:
                found[fix.kind].append((post, fix))
    others = [kind for kind in Kind if kind not in QUOTAS]
    turns = sorted((n, kind) for kind in others for n in range(len(found[kind])))[:SHARED]
    for kind, pairs in found.items():
        quota = QUOTAS.get(kind) or sum(turn is kind for _, turn in turns)
        random.shuffle(pairs)
        chosen = sorted(pairs, key=lambda pair: pair[0]["title"] in seen)[:quota]
        again = sum(post["title"] in seen for post, _ in chosen)
        print(f"{kind}: {len(chosen)} of {len(pairs)}, {again} from posts of the earlier sheets")
        yield from chosen


def write_fix_sheets(posts, folder, key, seed, exclude=None):
    random = Random(seed)
    chosen = list(_sample(json_lines(posts), random, _titles_in(exclude) if exclude else ()))
    folder.mkdir(parents=True, exist_ok=True)
    kinds = {}
    # Dealing gives every judge the same share of each kind.
    for sheet in range(SHEETS):
        text, dealt = INSTRUCTIONS, chosen[sheet::SHEETS]
        for post, fix in random.sample(dealt, len(dealt)):
            number = len(kinds) + 1
            kinds[number] = fix.kind
            text += _item(number, post, fix)
        (folder / f"sheet-{sheet + 1}.txt").write_text(text, encoding="utf-8")
    key.write_text(json.dumps(kinds), encoding="utf-8")


def score_fixes(folder, key):
    kinds, answers = json.loads(key.read_bytes()), {}
    for path in folder.glob("*.answers"):
        for line in filter(str.strip, path.read_text("utf-8").splitlines()):
            number, verdict, *_ = (part.strip().lower() for part in f"{line}|".split("|"))
            if number not in kinds or verdict not in ("right", "wrong"):
                raise SystemExit(f"{path}: cannot read {line!r}")
            answers[number] = verdict == "right"
    print("| Kind | Right, percent |\n|---|---|")
    for kind in Kind:
        print(f"| `{kind}` | {cell([ok for n, ok in answers.items() if kinds[n] == kind])} |")
    if missing := kinds.keys() - answers.keys():
        print(f"\n{len(missing)} items have no answer yet")

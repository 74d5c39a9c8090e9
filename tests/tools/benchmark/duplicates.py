"""How well likely duplicates are found, with a keyword search in place of the site's.

    python -m tests.tools.benchmark.duplicates DATA [--tuning]

DATA holds questions-train, questions-dev and the dumps. The pairs of Stack Overflow ids in
duplicates.csv are model-labelled, from each post's title, tags, and first and last words, and for a
few from its error: `duplicate` if the result's answers should answer the question, `close` if it
has the same task or error, else `other`.
"""

import csv
import html
import json
import random
import re
import sqlite3
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import click
import numpy as np
import py7zr

from bot.pipeline.duplicates import blend, cosines, likeliest
from model.drafting.drafter import Drafter
from model.questions.readers import read_questions
from model.text.words import FUNCTION_WORDS

RESULTS = 20
CARDS = 200  # at most
LABELS = Path(__file__).with_suffix(".csv")
_LINK = re.compile(r"<a [^>]*?(?:\.com|\")/q(?:uestions)?/(\d+).*?</a>", re.S)
_NOTICE = re.compile(r"<(blockquote|p|h\d)>(?:(?!</\1>).)*?\bdup(?:e|licate).*?</\1>", re.S | re.I)


class Search:
    """SQLite's BM25 over titles, tags and the start of bodies."""

    def __init__(self, questions):
        self.questions = {q.question_id: q for q in questions if q.question_id}
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE posts USING fts5(title, tags, body, tokenize=porter)")
        rows = (
            (id_, q.title, " ".join(q.tags), html.unescape(re.sub("<.*?>", " ", q.body[:1500])))
            for id_, q in self.questions.items()
        )
        self.db.executemany("INSERT INTO posts(rowid, title, tags, body) VALUES (?, ?, ?, ?)", rows)

    def __call__(self, asked, title):
        words = set(re.findall(r"\w+", " ".join([title, *asked.tags]).lower())) - FUNCTION_WORDS
        sql = """SELECT rowid FROM posts WHERE posts MATCH ? AND rowid != ?
            ORDER BY bm25(posts, 4, 2, 1) LIMIT ?"""
        query = " OR ".join(f'"{word}"' for word in sorted(words))
        rows = self.db.execute(sql, [query, asked.question_id, RESULTS])
        return [self.questions[id_] for (id_,) in rows]


def without_notice(question):
    """People often add a link to the original, with its title, which would give it away."""
    body = _LINK.sub("", _NOTICE.sub("", question.body))
    return replace(question, body=body, title=re.sub(r"(?i)\W*duplicate\W*$", "", question.title))


def closed_as_duplicates(folder):
    """A dump's search, and each question that was closed as a duplicate, with its originals."""
    search, originals = Search(read_questions(folder / "Posts.xml")), {}
    for row in ElementTree.parse(folder / "PostHistory.xml").getroot():
        if row.get("PostHistoryTypeId") == "10" and "OriginalQuestionIds" in row.get("Text", ""):
            originals[int(row.get("PostId"))] = json.loads(row.get("Text"))["OriginalQuestionIds"]
    for id_, ids in originals.items():
        if id_ in search.questions and (known := search.questions.keys() & ids):
            yield search, without_notice(search.questions[id_]), known


def marked_as_duplicates(search):
    """Before Stack Overflow could close duplicates, people wrote a notice at the top."""
    for id_, question in search.questions.items():
        if (question.creation_date or 2e9) < 1.3e9 and _NOTICE.search(question.body[:600]):
            linked = set(map(int, _LINK.findall(question.body[:900]))) - {id_}
            if known := search.questions.keys() & linked:
                yield search, without_notice(question), known


def real_pairs(data, train, scratch):
    py7zr.SevenZipFile(data / "formats/iota.stackexchange.com.7z").extractall(scratch)
    yield from closed_as_duplicates(scratch)
    yield from closed_as_duplicates(data / "formats/ai.stackexchange.com")
    yield from marked_as_duplicates(train)


def cards(drafter, questions):
    """Random low-score questions that would be reported, each with its draft."""
    low = [q for q in questions if q.question_id and q.score is not None and q.score <= 0]
    random.Random(0).shuffle(low)
    made = ((q, drafter.suggest_one(q)) for q in low)
    return list(islice(((q, s.titles[0]) for q, s in made if s.report), CARDS))


def orders(drafter, asked, draft, results):
    """The results' ids as each method orders them."""
    whole, title = map(np.array, cosines(drafter.embed, asked, draft, results))
    scores = {
        "The search's own": -np.arange(len(results)),
        "Title vectors": title,
        "Whole-question vectors": whole,
        "The mean of both": whole + title,
        "The mean, and the search's place (shipped)": np.array(blend(whole, title)),
    }
    return {name: [results[i].question_id for i in np.argsort(-s)] for name, s in scores.items()}


def on_real_pairs(drafter, pairs):
    places, shown = {}, []
    for search, asked, originals in pairs:
        draft = (drafter.suggest_one(asked).titles or [asked.title])[0]
        results = search(asked, draft)
        kept = likeliest(drafter.embed, asked, draft, results)
        shown.append([each.question_id in originals for each in kept])
        if originals & {result.question_id for result in results}:
            for name, ids in orders(drafter, asked, draft, results).items():
                places.setdefault(name, []).append(1 + [i in originals for i in ids].index(True))
    for name, found in places.items():
        first, three = found.count(1), sum(place <= 3 for place in found)
        rank = np.mean(1 / np.array(found))
        yield f"{name}: of {len(found)}, first {first}, in the top 3 {three}, MRR {rank:.2f}"
    yield (
        f"{len(shown)} duplicates: {sum(map(bool, shown))} show {sum(map(len, shown))} results, "
        f"of which {sum(map(sum, shown))} are an original"
    )


def on_cards(drafter, search, asked_and_drafts):
    rows = list(csv.reader(LABELS.read_text("utf-8").splitlines()))[1:]
    labels = {(int(asked), int(result)): label for asked, result, label in rows}
    shown, firsts, speaking = Counter(), {}, 0
    for asked, draft in asked_and_drafts:
        results = search(asked, draft)
        if kept := likeliest(drafter.embed, asked, draft, results):
            speaking += 1
            shown.update(labels.get((asked.question_id, each.question_id)) for each in kept)
            for name, ids in orders(drafter, asked, draft, results).items():
                firsts.setdefault(name, Counter())[labels.get((asked.question_id, ids[0]))] += 1
    yield f"{len(asked_and_drafts)} cards: {speaking} show results, labelled {dict(shown)}"
    for name, counts in firsts.items():
        yield f"{name}: the first result on those cards is {dict(counts)}"


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--tuning", is_flag=True, help="Use the questions that the blend was chosen on.")
def main(data, tuning):
    drafter = Drafter(device="cpu")
    train = list(read_questions(data / "questions-train.jsonl.xz"))
    search = Search(train)
    with TemporaryDirectory() as scratch:
        pairs = list(real_pairs(data, search, Path(scratch)))
    half = [pair for pair in pairs if (pair[1].question_id % 2 == 0) == tuning]
    click.echo("\n".join(on_real_pairs(drafter, half)))
    questions = train if tuning else read_questions(data / "questions-dev.jsonl.xz")
    click.echo("\n".join(on_cards(drafter, search, cards(drafter, questions))))


if __name__ == "__main__":
    main()

"""The shipped model's whole recipe, with tiny networks, on a toy site."""

import json
import lzma
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from model.drafting.manifest import SHIPPED
from model.pointer.nets.bart import BLANK, OPENING, STOP, Bart, Shape
from model.pointer.nets.encoder import Encoder
from model.pointer.nets.transformer import Transformer
from model.pointer.settings import Settings
from model.pointer.training import pretrained, recipes, shipped
from model.pointer.training.examples import source_of
from model.pointer.training.teacher import labelling, prompts
from model.questions.question import Question
from model.text.extract import extract
from model.training import corpus
from model.training.run import Run
from model.training.schedules import Stage
from tests.fakes import samples, write_jsonl

TOPICS = list(product(("sort", "read", "copy"), ("list", "file", "table")))


def asked(number):
    verb, noun = TOPICS[number % len(TOPICS)]
    body = f"<p>I want to {verb} a {noun} and I do not know how</p>"
    row = {"question_id": number, "title": f"{noun} trouble", "body": body, "score": 0}
    return row | {"reference": f"How to {verb} a large {noun}"}


class Words:
    """A tokenizer of whole words, which a tiny network learns quickly."""

    def __init__(self, texts):
        self.words = ["", "", "", "?", *sorted({w for text in texts for w in text.split()})]

    def encode(self, text, add_special_tokens):
        ids = [self.words.index(w) if w in self.words else 3 for w in text.split()]
        return type("Encoding", (), {"ids": ids})

    def decode(self, ids):
        return " ".join(self.words[i] for i in ids if i < len(self.words))


@pytest.fixture
def site(tmp_path, monkeypatch):
    rows = [asked(number) for number in range(1, 37)]
    labels = [row | {"verdict": "bad", "fault": "vague"} for row in rows]
    grades = [
        {"question_id": row["question_id"], "correction": row["reference"]}
        | {"grades": {row["reference"]: "ready", "How to trouble a large how": "lose"}}
        for row in rows
    ]
    titles = [{"title": row["reference"]} for row in rows]
    files = {"questions-train": rows, "labels-train": labels, "titles-train": titles}
    files |= {"sotitle-train": rows[:2], "edits-train": rows[:2], "titles": labels}
    files["drafts"] = grades
    for name, found in files.items():
        plain = write_jsonl(tmp_path / name, found)
        (tmp_path / f"{name}.jsonl.xz").write_bytes(lzma.compress(plain.read_bytes()))
    texts = [f"{row['title']} {row['body'][3:-4]} {row['reference']}" for row in rows]
    words = Words([*texts, "| Title: Text: Edited Poor Question"])
    stand_ins = {
        "bart": lambda: Bart(Shape(40, 64, 1)),
        "bart_tokenizer": lambda: words,
        "minilm_tokenizer": lambda: Tokenizer.from_file(str(SHIPPED / "tokenizer.json")),
        "from_minilm": lambda v: Transformer(
            Settings(30522, len(v.words), "default", 64, 64, 8, 1, 1)
        ),
        "topic_encoder": lambda: Encoder(30522, 64, 1).eval(),
    }
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(pretrained, name, stand_in)
    monkeypatch.setattr(corpus, "OWN_LABELS", tmp_path)
    teaching = (Stage(300, dict.fromkeys(recipes.TEACHER[0].mix, 3), (40.0, 0.0)),)
    learning = [Stage(25, dict.fromkeys(s.mix, 3), (5.0, 2.0)) for s in recipes.FROM_MINILM]
    monkeypatch.setattr(recipes, "TEACHER", teaching)
    monkeypatch.setattr(recipes, "FROM_MINILM", tuple(learning))
    torch.set_num_threads(1)
    return tmp_path


def test_the_teacher_writes_imagines_and_grades_and_its_student_is_served(site, bot):
    out = site / "run"
    bot("train", site, "--preset", "minilm", "--out", out)
    made = {
        name: list(map(json.loads, (out / f"{name}.jsonl").read_text().splitlines()))
        for name in ("synthetic", "teacher_labels", "student_drafts")
    }
    right = {row["body"]: row["reference"] for row in map(asked, range(len(TOPICS)))}
    for rows in made.values():
        assert sum(right.get(row["body"]) == row["references"][0] for row in rows) > 0.7 * len(rows)
    assert all(row["graded"] for row in made["student_drafts"])
    (found,) = bot("suggest", "--model", out, "--json", input=json.dumps(asked(8))).rows
    assert found["titles"][0].startswith("How to")

    assert "Already finished" in bot("train", site, "--preset", "minilm", "--out", out).stderr
    longer = bot("train", site, "--preset", "minilm", "--out", out, "--steps", 99, status=1)
    assert "other options" in longer.stderr

    resumed = shipped.Distillation(Run(out), corpus.research_pools(site))
    assert [question.body for question in resumed.teacher_labels] == [
        r["body"] for r in made["teacher_labels"]
    ]
    drafts = dict.fromkeys([asked(1)["reference"], "How to trouble a large how"], 0.0)
    question = Question(asked(1)["title"], asked(1)["body"], graded=drafts)
    good, bad = next(labelling.grade(resumed.teacher, [question])).graded.values()
    assert good > 0.8 > 0.2 > bad


@torch.no_grad()
def test_writing_with_a_cache_follows_the_whole_decoder():
    torch.manual_seed(0)
    network = Bart(Shape(40, 128, 2)).eval()
    prompts = torch.tensor([[0, 7, 8, 9, STOP], [0, 5, STOP, BLANK, BLANK]])
    tokens = labelling.sample(network, network.encode(prompts)[1], [1e-6], 6).tokens
    for prompt, (written,) in zip(prompts, tokens, strict=True):
        memory = network.encode(prompt[prompt != BLANK][None])[1]
        text = torch.cat([torch.tensor(OPENING), written[written != BLANK]])
        assert torch.equal(
            network.decode(text[None, None], memory)[0][0, 0, 1:-1].argmax(1), text[2:]
        )


def test_a_question_survives_the_teachers_text(drafter):
    question = samples()[0]
    text = prompts.as_text(source_of(question, drafter.generator.vocabulary).passages)
    read = prompts.as_question(text, "A title")
    assert (read.title, read.tags) == (question.title, question.tags)
    assert extract(read.body).prose[0].startswith(extract(question.body).prose[0][:30])


@given(st.text("<>&/pre ab", min_size=1))
def test_imagined_text_never_becomes_markup(text):
    prose = f"one two three four five six seven eight {text} nine"
    question = prompts.as_question(f"| Title: Trouble | Text: {prose}", "A title")
    assert extract(question.body).prose == [" ".join(prose.split())]

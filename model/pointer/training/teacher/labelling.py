"""The tuned teacher at work: it imagines questions, writes titles for them and grades drafts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from model.drafting.rules import REFUSED_WORDS, broken_rule, refused_word
from model.pointer.nets.bart import BLANK, HEAD_WIDTH, OPENING, STOP, Bart, Memory
from model.pointer.text.vocabulary import EDITOR, UNKNOWN
from model.pointer.training.examples import example, source_of
from model.pointer.training.teacher import tuning
from model.pointer.training.teacher.prompts import as_question
from model.pointer.training.teacher.tuning import Teacher, TeacherExample
from model.questions.faults import LABELS
from model.questions.question import Question
from model.text.words import split
from model.training.feeding import Arrays, Batch, chunks, prepared, to_device

BATCH = 1024  # questions
TEMPERATURES = (0.01, 0.5, 0.6, 0.7)  # of a question's candidate titles
FLUENCY = 4  # the weight of a candidate's mean log probability, beside its grade logit
NEAR = 0.5  # a candidate that scores within this of the best is taught too


class Sampled(NamedTuple):
    tokens: Tensor  # [B, K, T], BLANK after the stop
    scores: Tensor  # [B, K]; minus infinity for a text that never stopped


def sample(network: Bart, memory: Memory, temperatures: Sequence[float], limit: int) -> Sampled:
    """One text for each prompt and temperature, each token from the 32 likeliest."""
    like, shape = memory.cross[0][0], network.settings
    size = len(like), len(temperatures)
    heads = shape.width // HEAD_WIDTH
    cache = like.new_empty(shape.layers, 2, size[0] * size[1], heads, limit + 1, HEAD_WIDTH)
    memory = replace(memory, cache=cache)
    heat = torch.tensor(temperatures, device=like.device)[:, None]
    written = [torch.full(size, token, device=like.device) for token in OPENING]
    network.decode(written[0][..., None], memory)
    going = torch.ones_like(written[0], dtype=torch.bool)
    scores = torch.zeros(size, device=like.device)
    for at in range(1, limit + 1):
        logits, grade_logits = network.decode(written[-1][..., None], memory, at)
        best, ids = logits[:, :, 0].topk(32, sorted=False)
        logs = best.float().log_softmax(-1)
        pick = (logs / heat - torch.empty_like(logs).exponential_().log()).argmax(-1, keepdim=True)
        scores += (FLUENCY * logs.gather(2, pick) + grade_logits)[..., 0] * going
        written.append(ids.gather(2, pick)[..., 0].where(going, BLANK))
        going &= written[-1] != STOP
    tokens = torch.stack(written[2:], 2)
    return Sampled(tokens, (scores / (tokens != BLANK).sum(2)).where(~going, -torch.inf))


def _prompts(teacher: Teacher, wanted: str, questions: Sequence[Question]) -> Arrays:
    examples = []
    for question in questions:
        seed = wanted == tuning.IMAGINE
        source = question.references[0] if seed else source_of(question, teacher.vocabulary)
        drafts = [(teacher.answer(draft), 0.0) for draft in question.graded]
        examples.append(TeacherExample(teacher.prompt(wanted, source), drafts))
    return teacher.collate(examples)


def _read(
    teacher: Teacher, wanted: str, questions: Sequence[Question], size: int
) -> Iterator[tuple[Sequence[Question], Batch, Tensor, Memory]]:
    network = teacher.network.eval().requires_grad_(False)
    device = network.tokens.weight.device
    network.to(torch.bfloat16 if device.type == "cuda" else torch.float32)
    torch.manual_seed(0)
    batches = chunks(questions, size)
    arrays = prepared(partial(_prompts, teacher, wanted), batches)
    for asked, made in zip(tqdm(batches, wanted, mininterval=10), arrays, strict=True):
        batch = to_device(made, device)
        yield asked, batch, *network.encode(batch["prompts"])


def _texts(teacher: Teacher, tokens: Tensor) -> list[list[str]]:
    rows = ([[t for t in text if t > STOP] for text in row] for row in tokens.tolist())
    return [[teacher.tokenizer.decode(text).strip() for text in row] for row in rows]


def imagine(teacher: Teacher, titles: Sequence[Question]) -> Iterator[Question]:
    """For a good title, a question that deserves it, under a title that an asker might give."""
    for seeds, _, _, memory in _read(teacher, tuning.IMAGINE, titles, 4 * BATCH):
        tokens = sample(teacher.network, memory, [0.9], tuning.MAX_QUESTION).tokens
        for seed, (text,) in zip(seeds, _texts(teacher, tokens), strict=True):
            if question := as_question(text, seed.references[0]):
                yield question


def spoil(teacher: Teacher, questions: Sequence[Question]) -> Iterator[Question]:
    """Each question under a poor title."""
    hidden = [Question(body=question.body, tags=question.tags) for question in questions]
    for asked, _, _, memory in _read(teacher, tuning.POOR, hidden, BATCH):
        tokens = sample(teacher.network, memory, [1.0], 20).tokens
        for question, (title,) in zip(asked, _texts(teacher, tokens), strict=True):
            yield replace(question, title=title)


def _learnable(teacher: Teacher, questions: Sequence[Question]) -> list[Question]:
    """Keep the titles that the small model could write, and the questions that have one."""
    kept = []
    for question in questions:
        source = source_of(question, teacher.vocabulary)
        titles = tuple(
            title
            for title in question.references
            if not (broken_rule(title) or refused_word(title, REFUSED_WORDS))
            and UNKNOWN not in example(teacher.vocabulary, source, split(title), EDITOR).words
        )
        if titles:
            kept.append(replace(question, references=titles))
    return kept


def write(teacher: Teacher, questions: Sequence[Question]) -> Iterator[Question]:
    """Each question with the teacher's best titles, and a fault drawn from its diagnosis."""
    written = []
    for asked, _, diagnosis, memory in _read(teacher, tuning.BEST, questions, BATCH):
        tokens, scores = sample(teacher.network, memory, TEMPERATURES, tuning.MAX_TITLE - 4)
        labels = diagnosis.softmax(1).multinomial(1)[:, 0].tolist()
        rows = zip(asked, _texts(teacher, tokens), scores.tolist(), labels, strict=True)
        for question, titles, found, label in rows:
            ranked = sorted(zip(found, titles, strict=True), reverse=True)
            best = dict.fromkeys(title for score, title in ranked if score > max(found) - NEAR)
            fault = LABELS[label] if question.title else ""
            written.append(replace(question, references=tuple(best), label=fault))
    for kept in prepared(partial(_learnable, teacher), chunks(written, BATCH)):
        yield from kept


def grade(teacher: Teacher, questions: Sequence[Question]) -> Iterator[Question]:
    """Give each draft in `graded` the grade that the teacher expects of a judge."""
    for asked, batch, _, memory in _read(teacher, tuning.BEST, questions, BATCH // 4):
        expected = teacher.score(batch["texts"], memory)[1].sigmoid()
        for question, grades in zip(asked, expected.tolist(), strict=True):
            yield replace(question, graded=dict(zip(question.graded, grades, strict=False)))

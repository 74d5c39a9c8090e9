"""What the teacher learns: to write, diagnose and grade titles, and to imagine questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from model.arrays import pad
from model.pointer.nets.bart import BEGIN, BLANK, OPENING, POSITIONS, STOP, Bart, Memory
from model.pointer.text.source import Source
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import recipes
from model.pointer.training.examples import IGNORE, JUDGED, source_of
from model.pointer.training.graded_drafts import grade_losses, mean, stacked
from model.pointer.training.teacher.prompts import as_text
from model.questions.faults import LABELS
from model.questions.question import Question
from model.training.corpus import GRADES
from model.training.curriculum import Task
from model.training.feeding import Arrays, Batch, aligned

# A prompt starts with what is wanted.
BEST, ASKERS, POOR, IMAGINE = "Edited title", "Original title", "Poor title", "Question for"
MAX_PROMPT = POSITIONS - 48
MAX_TITLE, MAX_QUESTION = 36, 128  # tokens


@dataclass
class TeacherExample:
    prompt: list[int]
    texts: list[tuple[list[int], float]] = field(default_factory=list)  # the answer, then drafts
    label: int = IGNORE
    kind: str = ""

    @property
    def size(self) -> int:
        return len(self.prompt) + sum(len(ids) for ids, _ in self.texts)


class Teacher:
    loss_weights = {"words": 1.0, "diagnosis": 0.3, "grade": 1.5, "ranking": 0.09}
    pace = staticmethod(recipes.pace)

    def __init__(self, network: Bart, tokenizer: Any, vocabulary: Vocabulary) -> None:
        self.network, self.tokenizer, self.vocabulary = network, tokenizer, vocabulary

    def ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def answer(self, text: str, limit: int = MAX_TITLE) -> list[int]:
        return [*OPENING, *[*self.ids(text), STOP][:limit]]

    def prompt(self, wanted: str, source: Source | str) -> list[int]:
        text = source if isinstance(source, str) else as_text(source.passages)
        return [BEGIN, *self.ids(f"{wanted} {text}")[: MAX_PROMPT - 2], STOP]

    def _titling(self, wanted: str, question: Question, title: str) -> TeacherExample:
        prompt = self.prompt(wanted, source_of(question, self.vocabulary))
        label = LABELS.index(question.label) if question.label and question.title else IGNORE
        return TeacherExample(
            prompt, [(self.answer(title) if title else [*OPENING, BLANK], 0.0)], label
        )

    def _rewrite(self, question: Question, random: Random) -> TeacherExample:
        if question.references and random.random() < 0.1:
            question = replace(question, title="")
        return self._titling(BEST, question, random.choice(question.references or [""]))

    def _judge(self, question: Question, _: Random) -> TeacherExample:
        made = self._titling(BEST, question, question.references[0])
        drafts = [(self.answer(draft), grade) for draft, grade in question.graded.items()]
        return replace(made, texts=[(made.texts[0][0], GRADES["ready"]), *drafts], kind=JUDGED)

    def _imagine(self, question: Question, _: Random) -> TeacherExample:
        text = as_text(source_of(question, self.vocabulary).passages)
        prompt = self.prompt(IMAGINE, question.references[0])
        return TeacherExample(prompt, [(self.answer(text, MAX_QUESTION), 0.0)], kind="imagine")

    def tasks(self) -> dict[str, Task]:
        return {
            "faulty": self._rewrite,
            "sound": self._rewrite,
            "judged": self._judge,
            "imagine": self._imagine,
            "bodies": lambda q, _: self._titling(ASKERS, replace(q, title=""), q.references[0]),
            "poor": lambda q, _: self._titling(POOR, replace(q, title=""), q.title),
        }

    def collate(self, examples: Sequence[TeacherExample]) -> Arrays:
        arrays = {"prompts": aligned(pad([e.prompt for e in examples], BLANK), BLANK)}
        arrays["labels"] = np.array([example.label for example in examples])
        if examples[0].texts:
            arrays["texts"], arrays["grades"] = stacked([e.texts for e in examples], BLANK)
        return arrays

    def score(self, texts: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """texts [B, K, T] -> the mean log probability and the grade logit of each, [B, K]."""
        logits, grade_logits = self.network.decode(texts[..., :-1], memory)
        targets = texts[..., 1:]
        logs = -F.cross_entropy(logits.flatten(0, 2), targets.flatten(), reduction="none")
        real = (targets != BLANK) & (targets != BEGIN)
        return mean(logs.view_as(targets).float(), real), mean(grade_logits, real)

    def losses(self, kind: str, batch: Batch) -> dict[str, Tensor]:
        diagnosis, memory = self.network.encode(batch["prompts"])
        mean_logs, grade_logits = self.score(batch["texts"], memory)
        found = {"words": -mean_logs[:, 0].sum()}
        found["diagnosis"] = F.cross_entropy(diagnosis, batch["labels"], reduction="sum")
        if kind == JUDGED:
            present = batch["texts"][..., 0] != BLANK
            found |= grade_losses(grade_logits, mean_logs, batch["grades"], present)
        return found

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.AdamW(self.network.parameters(), 7e-5, (0.9, 0.98), fused=True)]

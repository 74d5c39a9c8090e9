"""Whether a question should be closed instead of edited, and why."""

import re
from typing import NamedTuple

import numpy as np

from model.arrays import Array
from model.drafting.confidence import Rescaling
from model.drafting.heads import Head, Inputs
from model.drafting.prepare import Prepared
from model.drafting.suggestion import CLOSE_REASONS
from model.questions.sites import TRAINED_ON
from model.text.language import NOT_ENGLISH

HEAD = "closing.safetensors"  # beside each model's code
# A head gives the chance of closing, and then one for each of these if the question were closed.
REASONS = tuple(reason for reason in CLOSE_REASONS if reason != "language")
ON_EVERY_SITE = ("details", "broad", "opinion")  # what is on topic differs by site
FOREIGN_CLOSED = 0.78  # the share that Stack Overflow closed, of questions found not to be English

_CODE_MARK = re.compile(r"[;{}=]|\w\(")
_FAILURE = re.compile(r"error|exception", re.IGNORECASE)


class Closing(NamedTuple):
    chance: float | None = None
    reason: str = ""
    sure: bool = False


def shape(prepared: Prepared) -> Array:
    """How much a question has of prose, code, errors and the like. The squares let a linear head
    find both too little and too much."""
    content, html = prepared.content, prepared.question.body
    prose, code = " ".join(content.prose), "\n".join(content.code)
    inline = prose.split("`")[1::2]
    loose_code = filter(_CODE_MARK.search, content.prose)
    counts = [
        *(len(prepared.title), len(prepared.tags)),
        *(len(prose), len(content.prose), prose.count("?"), prose.count('"')),
        *(len(code), len(content.code), code.count("\n"), len(inline)),
        len(prose) + len(code),
        len(code) + sum(map(len, [*inline, *loose_code])),
        *(len(_CODE_MARK.findall(prose)), len(_CODE_MARK.findall(code))),
        *(len(content.errors), len(_FAILURE.findall(prose)), len(re.findall(r"\d+", prose))),
        *(
            html.count("imgur.com") + html.count("sstatic.net"),
            html.count("<a "),
            html.count("<li"),
        ),
    ]
    logs = np.log1p(counts)
    return np.concatenate([logs, logs**2, [bool(code), logs[2] * bool(code)]])


def chance_of_each(head: Head, inputs: Inputs) -> dict[str, float]:
    """The chance that Stack Overflow should close it for each reason."""
    chance, *of_reasons = head.chances(inputs)
    total = sum(of_reasons) or 1.0
    return {name: chance * share / total for name, share in zip(REASONS, of_reasons, strict=True)}


def closing(prepared: Prepared, head: Head | None, inputs: Inputs) -> Closing:
    """On other sites a head ranks questions too poorly to warn of any."""
    if head is None or not prepared.title:
        return Closing()
    chances = chance_of_each(head, inputs | {"shape": shape(prepared)})
    if prepared.question.site in TRAINED_ON:
        chance = sum(chances.values())
        sure = chance >= head.settings["sure"]
    else:
        chances = {reason: chances[reason] for reason in ON_EVERY_SITE}
        elsewhere = Rescaling(head.settings["slope"], head.settings["bias"])
        chance, sure = elsewhere.apply(sum(chances.values())), False
    return Closing(round(chance, 4), max(chances, key=chances.__getitem__), sure)


def closing_unread(prepared: Prepared) -> Closing:
    """For a question that the models abstain on."""
    is_foreign = prepared.abstained == NOT_ENGLISH and prepared.question.site in TRAINED_ON
    return Closing(FOREIGN_CLOSED, "language", True) if is_foreign else Closing()

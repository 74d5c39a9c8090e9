"""The models' raw chances beside blind judgements, for the low-score development questions with
even ids. All judgements are model-labelled, and None where there is none."""

import lzma
from dataclasses import dataclass
from pathlib import Path

import msgspec

JUDGED = Path(__file__).parents[1] / "labels" / "judged.jsonl.xz"


@dataclass(frozen=True)
class Beam:
    """One of the writer's four `better` drafts, without its text."""

    log_probs: list[float]
    grades: list[float]  # the writer's own chances
    usable: bool  # it keeps the rules
    judged: str | None  # its grade against the asker's title: lose, tie, win or ready


@dataclass(frozen=True)
class SmallOutput:
    """The small model's chances, on its own scale."""

    confidence: float
    needs_work: float
    won: bool | None  # asked for 100 titles that needed an edit


@dataclass(frozen=True)
class Row:
    """`needed` and one beam's grade were asked for where the title was in some doubt."""

    question_id: int
    labels: dict[str, float]  # the writer's raw chance for each of LABELS
    head: float  # its head's chance that the title needs an edit
    asks: bool  # the asker's title ends in a question mark
    drafts: list[Beam]
    needed: bool | None  # the judge would edit the asker's title
    verdict: str | None  # good, tidy, bad or hopeless, from the development labels
    small: SmallOutput


def read_rows() -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(lzma.decompress(JUDGED.read_bytes()))

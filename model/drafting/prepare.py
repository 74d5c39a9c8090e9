"""The first step of drafting: a question's raw fields become clean text."""

from dataclasses import dataclass

from model.errors import ModelError
from model.questions.question import MAX_TITLE, Question
from model.text.extract import Content, extract
from model.text.language import reason_to_abstain
from model.text.visible import visible


@dataclass(frozen=True)
class Prepared:
    """What every model starts from. It is plain data, so it can pass between processes."""

    question: Question  # as it came
    title: str
    tags: list[str]
    content: Content
    abstained: str  # why no title should be drafted, if none should


def prepare(question: Question) -> Prepared:
    if len(question.title) > MAX_TITLE:
        raise ModelError(f"the title has over {MAX_TITLE:,} characters")
    title, content = " ".join(visible(question.title).split()), extract(question.body)
    tags = [visible(tag) for tag in question.tags]
    return Prepared(question, title, tags, content, reason_to_abstain(content))

"""Whether to offer the main tag that the writer expected and the question lacks."""

from model.questions.question import Question
from model.questions.sites import TRAINED_ON
from model.writer.outputs import RawOutput

SURE = 0.8  # the chance from which over 90% of hidden main tags were named rightly
MAX_TAGS = 5  # the site's limit


def missing_tag(question: Question, output: RawOutput) -> str:
    has_room = len(question.tags) < MAX_TAGS
    is_sure = output.tag_chance >= SURE and question.site in TRAINED_ON
    return output.tag if has_room and is_sure else ""

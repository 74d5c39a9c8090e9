"""The edit summary, which tells the site's reviewers what was done."""

from enum import Enum

from bot.review.choices import Choices
from bot.review.edit_link import Summary
from model.editing import summary_of

LONGEST = 300  # characters, which is the sites' limit


class TitleOrigin(Enum):
    """Who wrote the new title, and how the summary says so."""

    OWN = "Clearer title"
    DRAFT_CHECKED = "Clearer title (machine-drafted, checked by me)"
    DRAFT_EDITED = "Clearer title (machine-drafted, edited by me)"


def _tags(verb: str, tags: list[str]) -> str:
    if len(tags) > 1:
        return f"{verb} the {', '.join(tags[:-1])} and {tags[-1]} tags"
    return f"{verb} the {tags[0]} tag" if tags else ""


def edit_summary(origin: TitleOrigin, choices: Choices) -> Summary:
    body = choices.body
    in_body = [summary_of(body.done), "edited the text" * body.is_edited_by_hand] if body else []
    in_tags = [_tags("added", choices.added_tags), _tags("removed", choices.removed_tags)]
    summary = Summary(origin.value, *("; ".join(filter(None, done)) for done in (in_body, in_tags)))
    return summary if len(summary.text) <= LONGEST else summary._replace(tags="retagged")

"""The names that a question's fields have in the API, dumps, queries and data sets."""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# Each field's names, the surest first. Case, spaces, dots, dashes and underscores do not count.
NAMES = {
    "title": "question_title title post_title",
    "body": "question_body body body_html post_body",
    "markdown": "body_markdown question_body_markdown markdown",
    "code": "code",
    "id": "question_id post_id qid id",
    "post_link": "post_link",
    "link": "question_link question_url link url web_url share_link share_url permalink href",
    "site": "site site_name",
    "tags": "question_tags tags tag_names tag",
    "tag1": "tag1",
    "tag2": "tag2",
    "tag3": "tag3",
    "tag4": "tag4",
    "tag5": "tag5",
    "score": "question_score score votes vote_count votes_count num_votes vote",
    "view_count": "question_view_count view_count views views_count num_views viewed",
    "answer_count": "answer_count answers_count num_answers answers",
    "creation_date": "question_creation_date post_creation_date creation_date created_at created",
    "closed": "closed_date post_closed_date closed_reason is_closed closed",
    "locked": "locked_date is_locked migrated_to",
    "open_status": "open_status",
    "deleted": "deletion_date is_deleted",
    "author": "owner.display_name owner.name author",
    "author_id": "owner.user_id",
    "author_link": "owner.link author_link",
    "license": "content_license",
    "references": "references reference",
    "peers": "peers",
    "peer": "peer",
    # What kind of post the row is, and who wrote the file
    "type": "post_type_id post_type item_type",
    "parent": "parent_id",
    "reply": "answer_id comment_id revision_guid suggested_edit_id",
    "teams_state": "post_state",
    "api_only": "is_answered owner.user_type",
}
TEXT_FIELDS = ("title", "body", "markdown")
CONTENT_FIELDS = (*TEXT_FIELDS, "code", "post_link")  # a table of questions has one of these

# How R, pandas, SQL and spreadsheets write that there is no value
NO_VALUE = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None"}
NO_VALUE |= {"\\N", "(null)", "[NULL]", "undefined"}
_AS_TYPED = ("title", "body")  # in which "NA" may be what the asker wrote
_LONGEST_OWNER = 2000  # characters

Fields = dict[str, Any]  # a row's values by the keys of NAMES; those that it lacks are left out


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    return re.sub(r"[\s._\ufeff-]", "", name).lower()


_FIELD_OF = {plain_name(name): field for field, names in NAMES.items() for name in names.split()}


@lru_cache(maxsize=1024)
def field_of(name: str) -> str | None:
    return _FIELD_OF.get(plain_name(name))


@lru_cache(maxsize=1024)
def _columns(names: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each known name with its field, the surest last."""
    given = {plain_name(name): name for name in reversed(names)}
    return [(given[plain], field) for plain, field in reversed(_FIELD_OF.items()) if plain in given]


def _owner(value: Any) -> Mapping[str, Any]:
    """The API's `owner` object, which a table holds in Python's or JSON's notation."""
    if isinstance(value, str) and value.startswith("{") and len(value) < _LONGEST_OWNER:
        try:
            value = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError, RecursionError):
            return {}
    return value if isinstance(value, Mapping) else {}


def fields_of(row: Mapping[str, Any]) -> Fields:
    if "owner" in row:
        row = {**row, **{f"owner.{name}": value for name, value in _owner(row["owner"]).items()}}
    fields = {}
    for name, field in _columns(tuple(row)):
        value = row[name]
        if isinstance(value, str):
            if value if field in _AS_TYPED else value.strip() not in NO_VALUE:
                fields[field] = value
        elif value is not None and value == value:  # NaN equals nothing
            fields[field] = value
    return fields


def ids_of(row: Mapping[str, Any]) -> set[str]:
    """The different ids in a row. An answer or a comment has its own, and its question's."""
    ids = {str(row[name]) for name, field in _columns(tuple(row)) if field == "id"}
    return ids - NO_VALUE

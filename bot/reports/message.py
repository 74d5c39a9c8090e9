"""A message before any markup."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Span(NamedTuple):
    text: str
    url: str = ""


Line = list[Span]


@dataclass
class Message:
    name: str  # stays the same when a delivery is repeated; safe as a file name
    subject: str
    sections: list[tuple[str, list[Line]]]  # a heading, which may be empty, and its lines
    data: dict[str, Any] = field(default_factory=dict)  # the same facts, for programs
    html: str = ""
    brief: Line = field(default_factory=list)  # for channels that take a single short line
    shorter: "Message | None" = None  # with fewer items, for channels that it would overflow

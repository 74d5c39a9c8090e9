from dataclasses import dataclass, field

MAX_BODY = 1_000_000  # characters; the sites stop at 65,536 of Markdown
MAX_TITLE = 1_000  # the sites stop at 150


@dataclass(frozen=True, slots=True)
class Question:
    """A question from the API or a file. `title` is plain text and `body` is HTML."""

    title: str = ""
    body: str = ""
    tags: tuple[str, ...] = ()
    question_id: int | None = None
    site: str = ""
    link: str = ""
    score: int | None = None
    creation_date: int | None = None
    answer_count: int = 0
    closed: bool = False
    author: str = ""
    author_link: str = ""
    license: str = ""
    view_count: int | None = None
    markdown: str = ""  # the asker's source of `body`, with LF line ends; empty if unknown
    # For training and evaluation: titles to aim at, other systems' titles, and the label.
    references: tuple[str, ...] = ()
    peers: dict[str, str] = field(default_factory=dict)
    label: str = ""
    graded: dict[str, float] = field(default_factory=dict)  # drafts, and their grades from 0 to 1

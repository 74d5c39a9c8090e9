"""Mend a title, or one sentence, with the same finders as a post."""

from collections.abc import Sequence

from model.drafting.tidy import is_noisy, without_noise
from model.editing import inline
from model.editing.finding import MAX_POST, numbered, prose_changes, settled
from model.editing.fix import Change, Kind, apply_fixes
from model.editing.layout import Line, Paragraph, Post, Role, is_english
from model.editing.markup import hide_markup
from model.editing.phrases import NOISE
from model.questions.question import MAX_TITLE


def _is_wanted(change: Change, title: str) -> bool:
    """A title needs no full stop, and has too little context to lose more than set phrases."""
    if change.kind is Kind.NOISE:
        return bool(NOISE.search(title, change.start, change.end))
    return change.start < change.end or change.new != "."


def mend_title(title: str, tags: Sequence[str] = (), markdown: str = "") -> str:
    """The title with its sure fixes. It is never reworded, and code may stand in backticks."""
    if len(title) > MAX_TITLE or not title.strip():
        return title
    if is_noisy(title) and " " in without_noise(title):
        title = without_noise(title)
    # The title stands as the first paragraph of its post, whose words and code are evidence.
    post = Post(f"{title}\n\n{markdown[:MAX_POST]}", "", tuple(tags))
    paragraph = Paragraph([Line(0, 0, title, Role.TEXT)], hide_markup(title, ()), None, None)
    if not is_english([paragraph, *post.paragraphs()[1:]]):
        return title
    code = settled((span for span in inline.inline_code(post, [paragraph]) if span.on), len(title))
    changes = prose_changes(post, [paragraph], code)
    wanted = (change for change in changes if change.on and _is_wanted(change, title))
    mended = apply_fixes(title, numbered(title, settled(wanted, len(title))))
    is_new_stop = mended.endswith(".") and not title.endswith(".")
    return mended[:-1] if is_new_stop else mended

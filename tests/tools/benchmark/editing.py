"""The rule-based fixes: their cost, how often they apply, and whether they find their place."""

import time

from bot.review.editing import prose_fixes, starting_points
from tests.userscript_fixes import fix_applier, untouchable


def editing(questions):
    """The last two rows need Node.js, and API pages that were fetched with `body_markdown`."""
    started = time.process_time()
    fixes = [prose_fixes(question.body) for question in questions]
    between = time.process_time()
    for question in questions:
        starting_points(question.title, question.tags, question.body)
    seconds = {"Prose fixes": between - started, "Starting points": time.process_time() - between}
    for name, spent in seconds.items():
        yield f"{name}, a question", f"{1000 * spent / len(questions):.2f} ms"
    yield "Questions with a fix", f"{sum(map(bool, fixes)):,} of {len(questions):,}"

    posts = [(q.markdown, found) for q, found in zip(questions, fixes, strict=True) if q.markdown]
    if not posts:
        return
    placed = harmed = 0
    with fix_applier() as apply:
        for markdown, found in posts:
            text, applied = apply(markdown, found)
            placed += len(applied)
            harmed += untouchable(text) != untouchable(markdown)
    yield "Fixes placed in the Markdown", f"{placed} of {sum(len(found) for _, found in posts)}"
    yield "Posts with changed code, quotations, links or formulas", f"{harmed} of {len(posts)}"

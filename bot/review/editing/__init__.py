"""What a reviewer edits besides a draft: the post's prose, their own title, and the summary.

Everything here works by rule on the asker's own words, so none of it is generated text.
"""

from bot.review.editing.fix import Fix, Kind
from bot.review.editing.fixes import prose_fixes
from bot.review.editing.starts import StartingPoint, starting_points
from bot.review.editing.summary import TitleOrigin, edit_summary

__all__ = [
    "Fix",
    "Kind",
    "StartingPoint",
    "TitleOrigin",
    "edit_summary",
    "prose_fixes",
    "starting_points",
]

"""The fixes that an editor makes to a post, found in the asker's Markdown."""

from model.editing.finding import find_fixes
from model.editing.fix import Fix, Kind, Tidied, apply_fixes, summary_of
from model.editing.title import mend_title

__all__ = ["Fix", "Kind", "Tidied", "apply_fixes", "find_fixes", "mend_title", "summary_of"]

"""Read TOML, and name the cause when an editor or a habit from elsewhere has broken it."""

import re
import tomllib

from bot.config.tables import Table
from bot.errors import BotError

BACKSLASH_FIX = r"put text that has backslashes in single quotes, like 'C:\models'"
# What a line that TOML refuses may hold, and the fix. The line is never quoted: it may be a secret.
_FIXES = {
    r"\x00": "the file seems to be UTF-16; save it as UTF-8",
    r"^\{\\rtf": "the file is rich text; save it as plain text",
    r"^```": "remove the ``` lines, which are Markdown and not TOML",
    r"[=\[,]\s*[“”„‘’‚«»]|[“”‘’»]\s*[\],]?\s*$": 'use straight quotes, like "this"',
    r"[\u00a0\u202f\u3000\u200b\ufeff]": "it has a no-break or invisible space; retype the line",
    r"\"[^\"]*\\": BACKSLASH_FIX,
    r"=\s*-?\d+,\d": "write numbers with a decimal point and no commas, like 0.5",
    r"=\s*[−–]": "write a minus sign as a plain hyphen, like -1",
    r"=\s*(?!true|false)(?i:true|false|yes|no|on|off)\s*$": "write true or false, in lower case",
    r"=\s*(?!true|false)[^\W\d]|=\s*\d+:\d": 'put text in quotes, like "this"',
}
_COMMENT = re.compile(r"\s#.*")
_PLACE = re.compile(r"at line (\d+)")


def read_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = _PLACE.search(str(error))  # there is none at the end of the text
        line = _COMMENT.sub("", text.split("\n")[int(place[1]) - 1 if place else -1])
        fixes = (f"; {fix}" for mistake, fix in _FIXES.items() if re.search(mistake, line))
        raise BotError(f"{error}{next(fixes, '')}") from None

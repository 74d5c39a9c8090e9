"""The one escaper that each kind of channel uses."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bot.reports.links import safe_url
from bot.reports.message import Line, Message, Span
from model.text.visible import visible

_BREAK = "\u200b"  # a zero-width space: splits a mention or a bare link, and shows nothing
_CROWD = "@(?=everyone|here|channel)"  # other mentions need <...>, so `@dataclass` stays whole
_WHOLE_TITLE = 150  # rather than cut spans shorter than this, send fewer items
_SPAN_LENGTHS = (1000, _WHOLE_TITLE, 120, 100, 80, 60, 45, 30, 20, 10)


@dataclass(frozen=True)
class Markup:
    escape: Callable[[str], str]
    link: str = "[{text}]({url})"
    heading: str = "**{}**"
    bullet: str = "- "
    gap: str = "\n"
    limit: int = 1_000_000  # in UTF-16 code units, as the services count
    escapes_in_links: bool = True

    def _linked(self, text: str, url: str) -> str:
        if "\\" in text and not self.escapes_in_links:
            return f"{text} ({self.link.format(text='link', url=url)})"
        return self.link.format(text=text, url=url)

    def line(self, spans: Line, longest: int = _SPAN_LENGTHS[0]) -> str:
        """Each span is shortened before it is escaped, so that no escape is ever cut in half."""
        parts = []
        for text, url in spans:
            text = visible(text).replace("\n", " ")
            text = self.escape(text if len(text) <= longest else text[: longest - 1] + "…")
            parts.append(self._linked(text, safe_url(url)) if safe_url(url) else text)
        return "".join(parts)

    def _whole(self, message: Message, longest: int) -> str:
        blocks = [self.heading.format(self.line([Span(message.subject)]))]
        for heading, lines in message.sections:
            blocks += [self.heading.format(self.escape(heading))] if heading else []
            blocks.append("\n".join(self.bullet + self.line(line, longest) for line in lines))
        return self.gap.join(blocks)

    def render(self, message: Message, brief: bool = False) -> str:
        """Shorten the longest spans until the whole fits the channel."""
        for longest in _SPAN_LENGTHS:
            text = self.line(message.brief, longest) if brief else self._whole(message, longest)
            if len(text.encode("utf-16-le")) // 2 <= self.limit:
                return text
            if longest == _WHOLE_TITLE and message.shorter:
                return self.render(message.shorter, brief)
        return self.line([Span(message.subject)]) if brief else self.render(message, brief=True)


def _defused(text: str, mention: str = "@") -> str:
    return re.sub(rf"{mention}|:(?=//)", rf"\g<0>{_BREAK}", text)


def _backslashed(marks: str, mention: str = "@") -> Callable[[str], str]:
    pattern = re.compile(f"[{re.escape(marks)}]")
    return lambda text: _defused(pattern.sub(r"\\\g<0>", text), mention)


def _slack(text: str) -> str:
    """Slack has no escape for its marks, but leaves them alone in code, where they copy whole."""
    words = _defused(text, _CROWD).replace("`", "'").split(" ")
    text = " ".join(f"`{word}`" if re.search("[*_~]", word) else word for word in words)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


TEXT = Markup(str, link="{text} <{url}>", heading="{}", bullet="  ")
MARKDOWN = Markup(_backslashed("\\`*_[]<>&~|$", _CROWD), heading="## {}", gap="\n\n")
SLACK = Markup(_slack, link="<{url}|{text}>", heading="*{}*", bullet="", limit=3900)
DISCORD = Markup(_backslashed("\\`*_[]<>~|", _CROWD), bullet="", limit=2000, escapes_in_links=False)
CHAT = Markup(lambda text: _backslashed("\\`*_[]")(text).replace("---", f"-{_BREAK}--"), limit=500)

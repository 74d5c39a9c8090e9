"""Reports and digests as files in the home."""

import os

from bot.channels.markup import MARKDOWN
from bot.channels.sender import Sender
from bot.reports.message import Message


class FilesSender(Sender):
    """Markdown files under reports/, and a page as well for a digest."""

    def send(self, message: Message) -> None:
        folder = self.home.folder / "reports" / ("" if self.name == "files" else self.name)
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f".{message.name}.partial"
        for suffix, text in ((".md", MARKDOWN.render(message)), (".html", message.html)):
            if text:
                with partial.open("w", encoding="utf-8") as file:
                    file.write(text + "\n")
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(folder / (message.name + suffix))

"""The product's requests to a model server as files, for a large model that has no API here.

Whoever plays the server writes `id | reply` lines to a file beside each, ending in `.replies`.
Run `requests` again for the retries, until it finds none to write.
"""

import hashlib
import json
from contextlib import suppress

from model.drafting.rules import REFUSED_WORDS
from model.server.drafting import ask, is_unclear, joined

FILE_SIZE = 50


class Unanswered(Exception):
    pass


class Relay:
    def __init__(self, folder):
        self.folder, self.unanswered, self.retried, self.unusable = folder, {}, 0, 0
        texts = (path.read_text("utf-8") for path in folder.glob("*.replies"))
        lines = (line.partition("|") for text in texts for line in text.splitlines())
        self.replies = {id_.strip(): reply for id_, _, reply in lines}

    def _chat(self, messages):
        id_ = hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:8]
        self.retried += len(messages) > 2
        if id_ not in self.replies:
            self.unanswered[id_] = messages
            raise Unanswered
        return self.replies[id_]

    def served(self, question, ours):
        """The suggestion that the daemon would store."""
        with suppress(Unanswered):
            if is_unclear(ours):
                if (answer := ask(self._chat, question, REFUSED_WORDS)).title:
                    return joined(ours, answer, "server")
                self.unusable += 1
        return ours

    def write_unanswered(self):
        """The system message is the same in every request, so each file has it once."""
        self.folder.mkdir(parents=True, exist_ok=True)
        waiting, first = list(self.unanswered.items()), len(list(self.folder.glob("*.txt"))) + 1
        for number, start in enumerate(range(0, len(waiting), FILE_SIZE), first):
            text = f"system: {waiting[0][1][0]['content']}\n"
            for id_, (_, *messages) in waiting[start : start + FILE_SIZE]:
                text += f"\n===== {id_}\n"
                text += "".join(f"{said['role']}: {said['content']}\n" for said in messages)
            (self.folder / f"requests-{number:02}.txt").write_text(text, encoding="utf-8")
        print(f"{len(waiting)} to answer; {self.retried} retries; {self.unusable} with no title")

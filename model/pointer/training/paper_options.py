"""The variables of the paper's experiments. The command reads them, so this needs no torch."""

from dataclasses import dataclass

from model.pointer.settings import Settings


@dataclass(frozen=True)
class PaperOptions:
    language: str = ""  # empty for all five
    threshold: int = 2  # the least count of a word in the vocabulary
    embedding_width: int = 300
    without: tuple[str, ...] = ()  # among attention, copy and coverage

    def settings(self, tokens: int, words: int) -> Settings:
        """The network's shape, for vocabularies of these sizes."""
        attention = "attention" not in self.without  # copy and coverage are both made of it
        return Settings(
            tokens,
            words,
            preset="paper",
            width=256,
            embedding_width=self.embedding_width,
            attention_width=256,
            encoder_layers=2,
            decoder_layers=1,
            attention=attention,
            copy=attention and "copy" not in self.without,
            coverage=attention and "coverage" not in self.without,
        )

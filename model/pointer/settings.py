"""The shape of a network, as kept in a model folder."""

from dataclasses import dataclass

# What a network notes of each word that it has written: four logits for its casing, then the
# merit of the title so far, then whether an editor would keep the word.
CASING, MERIT, KEPT, NOTES = slice(0, 4), 4, 5, 6
CANDIDATES = 8  # next words that the step graph ranks for each beam


@dataclass(frozen=True)
class Settings:
    pieces: int  # size of the input vocabulary
    words: int  # size of the output vocabulary
    preset: str = "default"
    width: int = 384
    embedding_width: int = 384
    attention_width: int = 48
    encoder_layers: int = 6
    decoder_layers: int = 4
    attention: bool = True
    copy: bool = True
    coverage: bool = True

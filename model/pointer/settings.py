"""The shape of a network, as kept in a model folder."""

from dataclasses import dataclass

# Word logits: what a network predicts about each word that it has written. Four are for its
# casing, one is the grade of the title so far, and one is whether an editor would keep the word.
CASING, GRADE, KEPT, WORD_LOGITS = slice(0, 4), 4, 5, 6
CANDIDATES = 8  # next words that the step graph ranks for each beam
# The graphs' first outputs, by their stored names. A step's are the candidates' probabilities,
# their ids, and the word logits. Memory and state follow.
ENCODE_OUTPUTS, STEP_OUTPUTS = ("diagnosis", "vector"), ("best", "chosen", "notes")


@dataclass(frozen=True)
class Settings:
    """The field names are keys of `model.json`."""

    pieces: int  # how many token ids the encoder knows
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

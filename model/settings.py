"""The shape of a network, as kept in a model folder."""

from dataclasses import dataclass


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

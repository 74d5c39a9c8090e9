"""The ranges that numbers in config.toml may have."""

from typing import Annotated

from msgspec import Meta

LARGEST = 10**9  # far past any sensible setting, and still safe to add to a date

Count = Annotated[int, Meta(ge=0, le=LARGEST)]
Duration = Annotated[float, Meta(ge=0, le=LARGEST)]
Timeout = Annotated[float, Meta(ge=0.1, le=LARGEST)]
Confidence = Annotated[float, Meta(ge=0, le=1)]
Port = Annotated[int, Meta(ge=0, le=65535)]

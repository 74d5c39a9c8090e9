"""config.toml: its settings as types, and errors that name the key and the fix."""

from bot.config.loading import load, parse, secret, write_template
from bot.config.settings import Channel, Config, Site

__all__ = ["Channel", "Config", "Site", "load", "parse", "secret", "write_template"]

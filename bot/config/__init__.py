"""config.toml: its settings as types, and errors that name the key and the fix."""

from bot.config.channels import Channel
from bot.config.file import load, secret, write_template
from bot.config.parsing import parse
from bot.config.settings import Config, Site

__all__ = ["Channel", "Config", "Site", "load", "parse", "secret", "write_template"]

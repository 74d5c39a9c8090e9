"""HTML from the templates, with every value escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.reports import links
from model.text.visible import visible


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters["safe_url"] = links.safe_url
    environment.globals["links"] = links
    return environment


def page(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)

"""Stack Exchange sites, by the short names that the API takes."""

import re

_OWN_DOMAINS = ("stackoverflow", "superuser", "serverfault", "askubuntu", "stackapps")
_QUESTION = re.compile(r"https?://([a-z0-9.-]{1,80})/(?:q|questions)/(\d{1,18})(?:[/?#].*)?", re.I)


def short_name(site: str) -> str:
    name = site.lower().removeprefix("www.").removesuffix(".com").removesuffix(".stackexchange")
    return name + ".net" if name.endswith("mathoverflow") else name


def domain(site: str) -> str:
    if site.endswith(".net"):
        return site
    return f"{site}.com" if site.rpartition(".")[2] in _OWN_DOMAINS else f"{site}.stackexchange.com"


def parse_link(link: str) -> tuple[str, int] | None:
    """The site and id in a question's URL."""
    match = _QUESTION.fullmatch(link)
    return (short_name(match[1]), int(match[2])) if match else None


def license_at(created: int | None) -> str:
    if created is None:
        return "CC BY-SA"
    version = "2.5" if created < 1302220800 else "3.0" if created < 1525219200 else "4.0"
    return f"CC BY-SA {version}"

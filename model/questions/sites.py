"""Stack Exchange sites, by the short names that the API takes, and private sites."""

import re
from functools import lru_cache

# A question from elsewhere is filed under one of these words, then a space and where it came from.
PRIVATE, DUMP = "private", "dump"

_OWN_DOMAINS = ("stackoverflow", "superuser", "serverfault", "askubuntu", "stackapps")
_OWN = "|".join(_OWN_DOMAINS)
_PUBLIC_HOST = re.compile(
    rf"(?:[a-z0-9-]+\.)*(?:(?:{_OWN}|stackexchange|mathoverflow)\.com|mathoverflow\.net)"
)
_SHORT_NAME = re.compile(rf"(?:meta\.)?[\w-]+|[\w.-]+\.(?:meta|stackexchange|mathoverflow|{_OWN})")
_QUESTION = re.compile(
    r"https?://(?P<host>[a-z0-9.:-]{1,80})(?P<team>/c/[\w-]{1,80})?"
    r"/(?:q|questions)/(?P<id>\d{1,18})(?:[/?#].*)?",
    re.IGNORECASE,
)


def short_name(site: str) -> str:
    name = site.lower().removeprefix("www.").removesuffix(".com").removesuffix(".stackexchange")
    return name + ".net" if name.endswith("mathoverflow") else name


@lru_cache(maxsize=1024)
def domain(site: str) -> str:
    if site.endswith(".net"):
        return site
    return f"{site}.com" if site.rpartition(".")[2] in _OWN_DOMAINS else f"{site}.stackexchange.com"


@lru_cache(maxsize=1024)
def is_public(site: str) -> bool:
    """Whether a stored site is one of the network's, which can be linked to and asked about."""
    return bool(site) and site.partition(" ")[0] not in (PRIVATE, DUMP)


@lru_cache(maxsize=1024)
def filed_under(name: str) -> str:
    """The stored site for a short name or an address. One outside the network is private."""
    name = re.sub(r"^https?://", "", name.strip().lower()).rstrip("/")
    if name and not is_public(name):
        return name
    if not name or _PUBLIC_HOST.fullmatch(name) or _SHORT_NAME.fullmatch(name):
        return short_name(name)
    if re.search(r"[./:]", name):
        return f"{PRIVATE} {name}"
    return name.replace(" ", "")  # as in "Stack Overflow"


def site_in(link: str) -> str:
    """The stored site in a question's URL, public or private; empty for any other text."""
    if not (match := _QUESTION.fullmatch(link)):
        return ""
    address = (match["host"] + (match["team"] or "")).lower()
    return short_name(address) if _PUBLIC_HOST.fullmatch(address) else f"{PRIVATE} {address}"


def parse_link(link: str) -> tuple[str, int] | None:
    """The site and id in the URL of a question on a public site."""
    match, site = _QUESTION.fullmatch(link), site_in(link)
    return (site, int(match["id"])) if match and is_public(site) else None


def license_at(created: int | None) -> str:
    if created is None:
        return "CC BY-SA"
    version = "2.5" if created < 1302220800 else "3.0" if created < 1525219200 else "4.0"
    return f"CC BY-SA {version}"

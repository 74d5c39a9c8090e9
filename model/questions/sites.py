"""Stack Exchange sites, by the short names that the API takes, and private sites."""

import re
from functools import lru_cache

# A question from elsewhere is filed under one of these words, then a space and where it came from.
PRIVATE, DUMP = "private", "dump"

# The network's main sites. It opens few new ones, and one that is missing here can still be polled.
NETWORK = frozenset(
    """3dprinting academia ai alcohol android anime apple arduino askubuntu astronomy aviation
    bicycles bioacoustics bioinformatics biology bitcoin blender boardgames bricks buddhism cardano
    chemistry chess chinese christianity civicrm codegolf codereview coffee communitybuilding
    computergraphics conlang cooking craftcms crafts crypto cs cseducators cstheory datascience dba
    devops diy drones drupal dsp earthscience ebooks economics electronics elementaryos ell emacs
    engineering english eosio es.stackoverflow esperanto ethereum expatriates expressionengine
    fitness freelancing french gamedev gaming gardening genai genealogy german gis graphicdesign ham
    hardwarerecs hermeneutics hinduism history homebrew hsm interpersonal iot iota islam italian
    ja.stackoverflow japanese joomla judaism korean langdev languagelearning latin law lifehacks
    linguistics literature magento martialarts math matheducators mathematica mathoverflow.net
    mattermodeling mechanics medicalsciences meta monero money movies music musicfans mythology
    networkengineering opendata opensource or outdoors parenting patents pets philosophy photo
    physics pm poker politics portuguese proofassistants psychology pt.stackoverflow puzzling quant
    quantumcomputing raspberrypi retrocomputing reverseengineering robotics rpg ru.stackoverflow rus
    russian salesforce scicomp scifi security serverfault sharepoint sitecore skeptics
    softwareengineering softwarerecs solana sound space spanish sports sqa stackapps stackoverflow
    stats stellar substrate superuser sustainability tex tezos tor travel tridion ukrainian unix ux
    vegetarianism vi video webapps webmasters woodworking wordpress workplace worldbuilding
    writing""".split()
)
TRAINED_ON = ("stackoverflow", "")  # the site that the models know; a file may name no site
# What people call some of them, in lower case and without spaces
_ALSO_CALLED = {
    "so": "stackoverflow",
    "mathematics": "math",
    "unix&linux": "unix",
    "crossvalidated": "stats",
    "databaseadministrators": "dba",
    "homeimprovement": "diy",
    "seasonedadvice": "cooking",
    "askdifferent": "apple",
}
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


def site_typed(text: str) -> str:
    """The stored site for what a person typed: its name, or the address of any of its pages."""
    host, _, path = re.sub(r"^https?://", "", text.strip().lower()).partition("/")
    if _PUBLIC_HOST.fullmatch(host) and not path.startswith("c/"):  # which is a private team's
        return short_name(host)
    site = filed_under(text)
    return _ALSO_CALLED.get(site, site)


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

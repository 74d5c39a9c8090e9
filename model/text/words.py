"""Words as the model writes them: `C++`, `std::vector<int>` and `$e^{x}$` are one word each."""

import re

_TYPE = r"[\w:.]{1,40}(?:<[\w:., ]{1,40}>)?"
# MathJax. A formula has no space just inside its dollars unless it has a command or an exponent,
# and no name follows it, which leaves `$HOME/$USER`, `$(a); $.get` and prices alone.
_FORMULA = r"""
    (?<![\w$\\]) \$\$?
      (?: (?=[^$`\n]{0,200}(?:\\[A-Za-z]{2}|\^)) [^$`\n]{1,200} | (?!\s) [^$`\n"]{1,200} (?<!\s) )
      (?<![=;(]) \$\$? (?![\w$({]|\.\w)
    | \\\((?=[^`\n]{0,40}\\[A-Za-z]{2})[^`\n]{1,200}?\\\)
"""
FORMULA = re.compile(_FORMULA, re.VERBOSE)
_WORD = re.compile(
    rf"""
    {_FORMULA}
    | [A-Za-z]{{2,6}}n't\b | [Ii]'(?:m|ve|d|ll)\b | (?<=\w)'(?:s|re)\b(?!')
    | (?<!\w)</?[A-Za-z][\w:-]{{0,30}}/?>
    | (?:(?<![^\s("'`])(?:[.$@\#]|--?)(?=[^\W\d])|(?<![^\s(])-(?=\d)|\$)?
      \w+(?:(?:\.|::|->|[-$])\w+)*
      (?:\+\+\d*|\#(?![^\W\d]))?(?:<{_TYPE}(?:,\ ?{_TYPE}){{0,3}}>)?(?:\[\]){{0,2}}
    | \(\) | \[\] | \.\.\. | [=!]==? | && | \|\| | [-=]> | [<>+-]= | \+\+ | << | >> | ::
    | \S
    """,
    re.VERBOSE,
)
_PART = re.compile(r"\d+(?:\.\w+)+|\w+(?:\+\+|#)?")
_JOINED = re.compile(r"\w[-.:<>$]+\w|^[-.$@#<]+\w|\w\[")

FUNCTION_WORDS = frozenset(
    """a an the of in on at to for from with by as and or is are was were be been being it
    its this that these those i my me we our you your do does did have has had can could
    should would will how what why when where which while if so into than then there 's
    i'm i've am""".split()
)
NEGATIONS = frozenset(
    """not no never without cannot can't cant don't dont doesn't doesnt didn't didnt isn't
    isnt aren't won't wont wasn't couldn't unable
    hasn't haven't weren't shouldn't wouldn't""".split()
)
SHAPES = 4  # ways to case a word
LOWER, CAPITAL, UPPER, MIXED = range(SHAPES)


def split(text: str) -> list[str]:
    return _WORD.findall(text)


def parts(word: str) -> list[tuple[int, int]]:
    """Where the whole names inside a compound lie: `df.groupby` holds `df` and `groupby`."""
    if word.isalnum() or not _JOINED.search(word) or FORMULA.fullmatch(word):
        return []
    spans = [match.span() for match in _PART.finditer(word)]
    tail = [(spans[-2][0], len(word))] if len(spans) > 2 and word[-1].isalnum() else []
    generic = [(0, word.index("<"))] if "<" in word[1:] else []
    whole = (0, len(word))
    return [s for s in dict.fromkeys(spans + tail + generic) if s != whole and s[1] - s[0] > 1]


def is_word(word: str) -> bool:
    return word.isalnum() or any(char.isalnum() for char in word)


def content_words(text: str) -> list[str]:
    return [w for w in split(text.lower()) if w not in FUNCTION_WORDS and is_word(w)]


def shape(word: str) -> int:
    if word == word.lower():
        return LOWER
    if word[1:] == word[1:].lower():
        return CAPITAL
    return UPPER if word.isupper() else MIXED

"""Find the names, calls, paths and expressions that belong in backticks."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from model.editing import lexicon
from model.editing.classifier import NEVER, Example, chance
from model.editing.fix import Change, Kind
from model.editing.layout import Paragraph, Post, Role
from model.editing.markup import HIDDEN, MARKUP
from model.editing.names import COMMANDS, is_name
from model.editing.pieces import SORTS, follows_code, is_piece
from model.editing.punctuation import is_run_on
from model.editing.spelling import looks_misspelled
from model.text.words import FUNCTION_WORDS

OFFERED, SURE = 0.25, 0.48  # chances
SURE_OF_CODE = 0.25  # for what has the shape of code
SURE_OF_STRANGE = 0.8  # for a name that is as likely a product's as a class's
SURE_IN_DOUBT = 0.7  # for what may be a product's name, or a piece of longer code

_TEXT = r"[^()\[\]{}\n\x00\x1f]"
_GROUP = rf"[(\[{{]{_TEXT}{{0,120}}+[)\]}}]"
for _ in range(2):
    _GROUP = rf"[(\[{{](?>(?:{_TEXT}|{_GROUP}){{0,120}})[)\]}}]"
_TAG = r"</?[A-Za-z?][^<>\n\x00\x1f]{0,120}+(?:<[^<>\n\x00\x1f]{1,60}>[^<>\n\x00\x1f]{0,30})?>"
_STRING = r"""(?:"[^"\n\x00\x1f]{1,60}"|'[^'\n\x00\x1f]{1,60}')"""
_PART = rf"""(?:[\w$@\#%&*+/\\~^|.:?!-]|[-=]>|{_GROUP}|{_TAG})"""
_ATOM = rf"(?:(?![(:?!]){_PART}{{1,200}}(?<![.:?!])|{_STRING})"
_OPERATOR = r"(?:\ ?(?:[=!<>+-]?==?|[<>]|&&|\|\|)\ ?|\ [+*/%]\ )"
_START = r"""(?<![^\s(,;:"'“‘])"""
_ARGUMENT = rf"(?!(?:{'|'.join(FUNCTION_WORDS)}|but|command|again|works?)\b){_ATOM}"
_COMMAND = rf"(?:{'|'.join(map(re.escape, COMMANDS))})(?:\ {_ARGUMENT}){{1,8}}"
# Each finds candidates of its own, which may overlap those of the others.
_FORMS = {
    "atom": rf"{_START}(?![\"']){_ATOM}(?:(?<=\));)?(?!['’]t\b)",
    "expression": rf"{_START}{_ATOM}(?:{_OPERATOR}{_ATOM}){{1,8}};?",
    "string": rf"{_START}{_STRING}(?!\w)",
    "command": _START + _COMMAND,
    "keywords": r"\b(?:(?:GROUP|ORDER)\ BY|(?:LEFT|INNER|RIGHT)\ JOIN|(?:IS\ )?NOT\ (?:NULL|IN))\b",
    "property": rf"{_START}[a-z-]{{3,30}}:\ [\w%\#-]{{1,20}};?"
    r"(?=\s*(?:[.,)]|$)|(?<=;)|\ (?:to|on|and|in)\ )",
    "name": r"(?<=[(/,.])[A-Za-z_$]\w{1,60}(?=[)/,\s]|\.?$)",
}
_PATTERNS = {form: re.compile(pattern, re.MULTILINE) for form, pattern in _FORMS.items()}
_NAME = re.compile(r"[A-Za-z_]\w*")
_TRAILS_OFF = re.compile(r"\A[A-Za-z]+\.{2,}[A-Za-z]|\A[A-Za-z]+ / [A-Za-z]+\Z|\A-[A-Z][a-z]+\Z")
# No product is named in these ways.
_CODE_SHAPE = re.compile(
    r"\A[a-z]{3,}[A-Z][a-z]{2}|[^\W_]_[^\W_]|\(\)|\w\[|[{=\\]|\A[$@/][A-Za-z]|\w\.\w+\(|/.*/.*\."
    r"|\w\.(?:py|php|java|xml|json|html|css|ya?ml|ts|txt|csv|cs|cpp|sh|dll|exe|jar|gradle)\Z"
)
_RAGGED = re.compile(
    r"\*\*\w|\A-+>|-> \w|\A\d\.[A-Za-z]|\.\.+[a-z]|\A[A-Z]\w+ < [A-Za-z]+\Z|\)[a-z]{3}|\A-\w\Z"
    r"|\((?:e\.?g|i\.?e|ex|example|\d+ ?bit)\b|\A\.\w+\([a-z]+\)\Z|\A[VDIWE]/\w+\Z|\A[a-z]+/\Z"
    r"|\.(?:Because|But|The|This|How|What|Please|I)\Z|\Aworking\.|\A[A-Z]:\\.*>"
    r"|\A[a-z]+:\(|\.eg\Z|[a-z]-+>[A-Z][a-z]+-+>"
    r"|-\Z|\A(?:data|table|file|column|field|page|folder|class)\([\w.]+\)\Z"
    r"|\w <\w+>|\*\*\Z|\A\[[a-z ]+\]\[\d+\]\Z|\A[oO]\([^()]*\)\Z|\A[A-Z]\w+[A-Z]\w+-[a-z]+\Z"
)
_AFTER_A_STOP = frozenset("it so is in and when now for any then after as we".split())
_SITE = re.compile(r"(?!example|domain|my)[A-Za-z][a-z\d-]+\.(?:com?|org|net|io|de)(?:/[\w/-]*)?")
# Versions, sizes, and words that a plus or an arrow joins in prose
_NO_CODE = re.compile(r"v?\d+\.\d[\w.-]*|[1-9]\d*x\d+|[A-Za-z][a-z.]+(?: [+>] [A-Za-z][a-z.]+)+")
_LIKE_A_CLASS = re.compile(
    r"(?:Exception|Error|Controller|Factory|View|Activity|Fragment|Service|Listener|Adapter"
    r"|Handler|Model|Component|Layout|Name|Type|Date|List|I[Dd]|Builder|Mixin|Object)s?\Z"
    r"|\A(?:On|Get|Set|Is|My)[A-Z]|\A[A-Z]{3}[a-z]+[A-Z]"
)
_PRODUCT_FOLLOWS = re.compile(
    r"\W{0,3} (?:librar|lib\b|package|plugin|framework|gem\b|tool|sdk|api\b)", re.IGNORECASE
)
_USE_PRECEDES = re.compile(r"\b(?:using|with|in|on|install\w*|from|use|like) \W{0,2}\Z")
_CONTEXT = re.compile(r"[A-Za-z']+|\x00+|\S")
_HIDDEN_TAG = re.compile(r"</?[A-Za-z][\w:.-]*+(?>(?:\s++[\w:@-]++(?:=[^<>]*+)?)*)\s*+/?>")
# Tags that belong together, with the name, path or call that they are part of
_GLUED = r"[\w.:/\\$@-]"
_TAGGED = re.compile(
    rf"(?:(?<!{_GLUED})(?![.:-]){_GLUED}{{1,80}}+)?(?P<call>(?<=\w)\()?{_TAG}"
    rf"(?:(?:(?! )[^<>\n\x00\x1f]{{0,60}}(?=</)|{_GLUED}{{0,40}}| ){_TAG}){{0,20}}"
    rf"(?:(?:[/\\_]|\.(?=[a-z])){_GLUED}{{1,80}}(?<![.:]))?(?:\(\))?(?(call)\))"
)
_NAMED_AS_CODE = re.compile(rf"(?:{SORTS}|called|named)\W{{1,4}}\Z")
_SORT_FOLLOWS = re.compile(rf"\W{{1,4}}{SORTS}")
_IDENTIFIES = re.compile(
    r"\W{1,4}(?:method|function|variable|module|attribute|property|column|field|tag|class)\b"
)
_NAMED_AS_PRODUCT = re.compile(
    r"(?i)\b(?:library|plugin|add-?on|framework|tool|gem|software)(?: called| named)? \W{0,2}\Z"
)
_LITERALS = ("null", "true", "false", "nil", "none", "undefined", "int", "float", "div", "this")
_SHAPES = {
    name: re.compile(pattern)
    for name, pattern in {
        "call": r"\w\(.*\)",
        "plural": r"\w\(e?s\)$",
        "remark": r"^[A-Za-z]+\([A-Za-z ]+\)$",
        "camel": r"^[a-z]+[A-Z]",
        "pascal": r"^[A-Z][a-z]+[A-Z]",
        "underscore": r"_",
        "dotted": r"[A-Za-z_)]\.[A-Za-z_]",
        "run on": r"^[a-z]+\.(?:[A-Z][a-z]*|i)$",
        "extension": r"\.[a-z]{1,4}$",
        "slash": r"[/\\]",
        "sigil": r"^[$@#.:%/-]+[A-Za-z_]",
        "bracket": r"[\[{<]",
        "digit": r"\d",
        "hyphen": r"\w-\w",
    }.items()
}


class Candidate(NamedTuple):
    paragraph: Paragraph
    start: int  # in the paragraph
    end: int
    form: str

    @property
    def text(self) -> str:
        return self.paragraph.text[self.start : self.end]


def _is_ordinary(text: str, post: Post) -> bool:
    """A plain word that nothing marks as code, or no word at all."""
    if not text.isalpha():
        return (
            is_run_on(text) or not re.search(r"[A-Za-z\[{]", text) or bool(_TRAILS_OFF.search(text))
        )
    if text.lower() in FUNCTION_WORDS and not (text.isupper() and len(text) > 1):
        return text not in ("if", "while", "for", "this")
    if text in post.names_in_code or text in post.names_in_spans or not text.islower():
        return False
    return lexicon.is_word(text) and lexicon.count(text) - lexicon.in_spans(text) > 4.5


def _takes_backticks(paragraph: Paragraph) -> bool:
    """New backticks would pair with a stray one, and inside HTML they are only backticks."""
    is_html = paragraph.lines[0].role is Role.HTML and not _HIDDEN_TAG.match(
        paragraph.text.lstrip(" ")
    )
    return "`" not in paragraph.text and not is_html


def candidates(post: Post, paragraphs: list[Paragraph]) -> list[Candidate]:
    found: dict[tuple[int, int], Candidate] = {}
    for paragraph in paragraphs:
        for form, pattern in _PATTERNS.items() if _takes_backticks(paragraph) else ():
            for match in pattern.finditer(paragraph.text):
                touches = HIDDEN in paragraph.text[max(0, match.start() - 1) : match.end() + 1]
                if not touches and not _is_ordinary(match[0], post) and not is_name(match[0]):
                    place = (paragraph.start + match.start(), -match.end())
                    found.setdefault(place, Candidate(paragraph, *match.span(), form))
    return [found[place] for place in sorted(found)]


def _example(candidate: Candidate, post: Post, times: int, is_inside: bool) -> Example:
    text, lower, prose = candidate.text, candidate.text.lower(), candidate.paragraph.text
    left, right = (
        prose[max(0, candidate.start - 40) : candidate.start],
        prose[candidate.end : candidate.end + 40],
    )
    before = [
        ".",
        ".",
        *(w[0] if HIDDEN in w else w.lower() for w in _CONTEXT.findall(left.rstrip("\"'“‘"))),
    ]
    after = [
        *(w[0] if HIDDEN in w else w.lower() for w in _CONTEXT.findall(right.lstrip("\"'”’"))),
        ".",
        ".",
    ]
    names = _NAME.findall(text) or [text]
    shape = re.sub(
        r"(.)\1+", r"\1", re.sub(r"\d", "0", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", text)))
    )
    measures: dict[str, float] = {name: bool(p.search(text)) for name, p in _SHAPES.items()}
    measures |= {
        "form": list(_FORMS).index(candidate.form),
        "inside another": is_inside,
        "length": len(text),
        "spaces": text.count(" "),
        "names": len(names),
        "upper": text.isupper(),
        "capital": text.istitle(),
        "word": lexicon.is_word(text),
        "misspelled": looks_misspelled(text),
        "listed": lexicon.is_listed(text),
        "words among names": sum(map(lexicon.is_word, names)) / len(names),
        "function words": sum(name.lower() in FUNCTION_WORDS for name in names),
        "rarest name": min(lexicon.count(name.lower()) for name in names),
        "in prose": lexicon.as_written(text),
        "in any case": lexicon.count(lower),
        "in spans": lexicon.in_spans(text),
        "spans over prose": lexicon.in_spans(text) - lexicon.as_written(text),
        "blocks over prose": lexicon.in_blocks(text) - lexicon.count(lower),
        "in its code": post.names_in_code[text] or (not text.isalnum() and text in post.code),
        "in its code in any case": lower in post.lower_names_in_code,
        "names in its code": sum(name in post.names_in_code for name in names) / len(names),
        "in its spans": text in post.names_in_spans,
        "its spans": len(post.spans),
        "post has code": bool(post.code),
        "tag": lower in post.tag_words or re.sub(r"[-.\d]", "", lower) in post.tag_words,
        "in title": lower in post.title.lower(),
        "times": times,
        "quoted": left.endswith(tuple("\"'“‘")) + right.startswith(tuple("\"'”’")),
        "within quotes": prose.count('"', max(0, candidate.start - 300), candidate.start) % 2,
        "emphasised": left.endswith(MARKUP) + right.startswith(MARKUP),
        "opens": before[-1] in ".?!",
        "alone": not left.strip() and not right.strip(" .:\x1f"),
        "code follows before": lexicon.count(before[-1], lexicon.CODE) - lexicon.count(before[-1]),
        "code precedes after": lexicon.count(lexicon.CODE, after[0]) - lexicon.count(after[0]),
        "usual with before": lexicon.count(before[-1], lower),
        "usual with after": lexicon.count(lower, after[0]),
        "capital beside": bool(re.search(r"\b[A-Z]\w+ $", left))
        + bool(re.match(r" [A-Z]\w", right)),
        "wrapped": bool(re.fullmatch(r"([_-]+)[A-Za-z-]+\1", text)),
        "words in brackets": len(re.findall(r"(?<=[( ])[A-Za-z]+ (?=[A-Za-z])", text)),
        "after a use": bool(_USE_PRECEDES.search(left)),
        "called a product": bool(_PRODUCT_FOLLOWS.match(right)),
        "in a message": candidate.paragraph.unquoted[candidate.start] == HIDDEN,
        "code before": bool(re.search(r"(?:[=({,]|\b(?:var|new|import|from|int)) ?\Z", left)),
        "code after": bool(re.match(r" ?[=({;]|:\S|,\S", right)),
        "heading": candidate.paragraph.lines[0].role is Role.HEADING,
        "listed item": candidate.paragraph.lines[0].margin,
        "paragraph's length": len(prose),
        "version follows": bool(re.match(r" v?\d", right)),
    }
    kind = "plain" if text.isalpha() and lexicon.is_word(text) else "odd"
    context = [
        f"before {before[-1]}",
        f"after {after[0]}",
        f"earlier {before[-2]}",
        f"later {after[1]}",
    ]
    cues = [f"is {text}", f"shape {shape[:8]}", f"ends {lower[-3:]}", f"starts {lower[:3]}", kind]
    return Example(measures, cues + context + [f"{kind} {cue}" for cue in context[:2]])


def examples(post: Post, paragraphs: list[Paragraph]) -> Iterator[tuple[Candidate, Example]]:
    found = candidates(post, paragraphs)
    times, reach = Counter(candidate.text for candidate in found), 0
    for candidate in found:
        end = candidate.paragraph.start + candidate.end
        is_inside = end <= reach
        yield candidate, _example(candidate, post, times[candidate.text], is_inside)
        reach = max(reach, end)


def _change(candidate: Candidate, on: bool) -> Change:
    (paragraph, start, end, _), text = candidate, candidate.text
    quotes = paragraph.text[max(0, start - 1) : start] + paragraph.text[end : end + 1]
    if (
        quotes in ('""', "''", "“”", "‘’")
        and HIDDEN not in paragraph.text[max(0, start - 2) : end + 2]
    ):
        start, end = start - 1, end + 1  # the backticks do what the quotes were meant to
    return Change(paragraph.start + start, paragraph.start + end, f"`{text}`", Kind.INLINE, on)


def hidden_tags(paragraphs: list[Paragraph]) -> Iterator[Change]:
    """Backticks for `<div>` and `List<String>`, of which the sites show nothing or half."""
    for paragraph in paragraphs:
        if "<" not in paragraph.text or not _takes_backticks(paragraph):
            continue
        for found in _TAGGED.finditer(paragraph.text):
            start, end = found.span()
            touches = HIDDEN in paragraph.text[max(0, start - 1) : end + 1]
            if _HIDDEN_TAG.search(found[0]) and not touches:
                on = not is_piece(paragraph, start, end) and not follows_code(paragraph, start)
                on = on and "imgur.com" not in found[0]  # the script of an embedded picture
                yield _change(Candidate(paragraph, start, end, "atom"), on)._replace(kind=Kind.TAG)


def _is_ragged(text: str) -> bool:
    """Whether backticks would take in prose, or only a piece of the code."""
    pair = re.fullmatch(r"([A-Za-z]+)([./])([A-Za-z]+)", text)
    if pair and pair[2] == "/":
        return all(lexicon.count(word.lower()) > 6 for word in (pair[1], pair[3]))
    is_two_sentences = pair and pair[3].lower() in _AFTER_A_STOP and lexicon.is_word(pair[1])
    is_verb_first = (
        pair and lexicon.is_word(pair[1]) and re.fullmatch(r"[a-z]{3,}(?:ed|ly)", pair[1])
    )
    return bool(is_two_sentences or is_verb_first or _RAGGED.search(text))


def _is_product(candidate: Candidate, measures: dict[str, float], post: Post) -> bool:
    """Whether the sentence, the tags or its own shape make it a product's or a person's name."""
    text, prose = candidate.text, candidate.paragraph.text
    left, right = (
        prose[max(0, candidate.start - 40) : candidate.start],
        prose[candidate.end : candidate.end + 40],
    )
    if re.fullmatch(r"[A-Za-z][A-Za-z\d.-]*", text) and (
        _PRODUCT_FOLLOWS.match(right) or _NAMED_AS_PRODUCT.search(left)
    ):
        return True
    if measures["in its code"] or measures["in its spans"] or _SORT_FOLLOWS.match(right):
        return False
    if text.startswith("@"):
        return bool(re.match(r"['’]s\b| (?:suggest|answer|comment|said|point|mention)", right))
    joined = re.fullmatch(r"([A-Za-z]+)(?: ?\+ ?[A-Za-z]+|\((?:[A-Z][a-z]+|\d\.[\d.]+)\))", text)
    if joined and (is_name(joined[1]) or joined[1].lower() in post.tag_words):
        return True
    if re.fullmatch(r"[A-Za-z][A-Za-z+#]*(?:/[A-Za-z+#]+)+", text):
        parts = text.lower().split("/")
        return all(is_name(part) or part in post.tag_words for part in parts) or all(
            lexicon.is_word(part) and part.endswith(("ed", "ing")) for part in parts
        )
    # "Vuex.js" is a library, where "App.js" is a file.
    stem = text.lower().removesuffix(".js")
    if stem != text.lower():
        return is_name(stem) or any(tag.startswith(stem) and "js" in tag for tag in post.tags)
    return bool(re.fullmatch(r"\d[A-Z\d-]+|\w+(?:Bundle|Tools|Kit|SDK|JS|DB|UI)", text))


def _is_strange(candidate: Candidate, measures: dict[str, float]) -> bool:
    """Whether neither this post nor the counts know it as code, and nothing says that it is."""
    text = candidate.text
    if not text.isalpha() or any(
        measures[sign] for sign in ("word", "camel", "in its code", "in its spans")
    ):
        return False
    is_known = lexicon.in_spans(text) >= 1 or lexicon.in_blocks(text) >= 2
    return not (is_known or _LIKE_A_CLASS.search(text) or _is_introduced(candidate))


def _is_introduced(candidate: Candidate) -> bool:
    """As "heat" is in "the heat column" and in "a column called heat"."""
    prose, start = candidate.paragraph.text, candidate.start
    named = _NAMED_AS_CODE.search(prose[max(0, start - 40) : start])
    return bool(named or _SORT_FOLLOWS.match(prose, candidate.end))


def _is_plain_word(candidate: Candidate, measures: dict[str, float]) -> bool:
    """Whether it is English, and neither the post's code nor the sentence says otherwise."""
    text = candidate.text
    if re.fullmatch(r"_[a-z]+|[a-z]+_", text):  # one end of the asker's italics
        return lexicon.count(text.strip("_")) > 9 and not measures["in its code"]
    is_written_so = text.islower() or text.istitle() or (text.isupper() and measures["opens"])
    if not measures["word"] or not is_written_so or text.lower() in _LITERALS or len(text) == 1:
        return False
    if _is_introduced(candidate):
        return False
    return bool(measures["quoted"]) or not (measures["in its code"] or measures["in its spans"])


def _is_vouched_for(candidate: Candidate, measures: dict[str, float]) -> bool:
    """Whether the post's code has this name, and its shape or the sentence says that it is one."""
    text = candidate.text
    if not re.fullmatch(r"[\w.]{2,}", text) or measures["tag"]:
        return False
    if re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+", text):
        return True
    is_compound = re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_[^\W_]", text)
    is_sorted = _IDENTIFIES.match(candidate.paragraph.text, candidate.end)
    return bool(measures["in its code"] and (is_compound or is_sorted))


def _needed(text: str, example: Example) -> float:
    """The chance from which a fix starts switched on."""
    doubts = (
        "tag",
        "code before",
        "code after",
        "called a product",
        "wrapped",
        "words in brackets",
    )
    measures = example.measures
    is_used = measures["in its code"] or measures["in its spans"]
    if (measures["misspelled"] and not is_used) or _SITE.fullmatch(text):
        return NEVER
    if (_is_ragged(text) or _NO_CODE.fullmatch(text)) and not measures["in its code"]:
        return NEVER
    is_wording = measures["words among names"] == 1 and re.fullmatch(r"\[?[A-Za-z\d -]+\]?", text)
    is_unvouched = (
        is_wording and not is_used and (not text.isalpha() or not measures["post has code"])
    )
    # Nothing in the post says that "SiteMesh" is a class, or that "microservice" is a name.
    is_like_prose = measures["spans over prose"] < -2 or measures["after a use"] > 0
    is_unknown = text.isalnum() and not is_used and is_like_prose
    is_unvouched = is_unvouched or (is_unknown and not _CODE_SHAPE.search(text))
    if is_unvouched or any(measures[doubt] for doubt in doubts):
        return SURE_IN_DOUBT
    return SURE_OF_CODE if _CODE_SHAPE.search(text) and " " not in text else SURE


def inline_code(post: Post, paragraphs: list[Paragraph]) -> list[Change]:
    """The longer of two that overlap comes first, and the sure come before the unsure."""
    scored = [(found, e, chance("inline", e)) for found, e in examples(post, paragraphs)]
    best: dict[str, float] = {}
    for candidate, _, value in scored:
        best[candidate.text] = max(value, best.get(candidate.text, 0))
    changes = []
    for candidate, example, value in scored:
        # A name is formatted throughout the post or nowhere. A word may be a name only at times.
        if not lexicon.is_word(candidate.text) and candidate.form != "name":
            value = best[candidate.text]
        if value >= OFFERED:
            needed = _needed(candidate.text, example)
            if needed < NEVER and _is_vouched_for(candidate, example.measures):
                needed = OFFERED
            elif _is_strange(candidate, example.measures):
                is_subject = example.measures["in title"] or example.measures["version follows"]
                needed = NEVER if is_subject else max(needed, SURE_OF_STRANGE)
            on = value >= needed and not (
                is_piece(*candidate[:3])
                or _is_product(candidate, example.measures, post)
                or _is_plain_word(candidate, example.measures)
            )
            changes.append(_change(candidate, on))
    return sorted(changes, key=lambda change: (not change.on, change.start - change.end))

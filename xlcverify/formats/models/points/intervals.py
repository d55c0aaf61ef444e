"""One bin's text as an interval or a number, in the spellings that people and libraries use.

Words and typography are first rewritten as ``<``, ``<=``, ``>`` and ``>=``, which leaves a few
forms to match. The ends stay text, since what ``1,250`` means depends on the rest of the table.
"""

import re
import unicodedata
from dataclasses import dataclass, replace

MAX_CHARACTERS = 500

_SYMBOLS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2264\u2266\u2a7d", "<=")
    | dict.fromkeys("\u2265\u2267\u2a7e", ">=")
    | {"\u221e": "inf", "\u2019": "'", "\u301c": "~"}
)

PLAIN_NUMBER = r"[+-]?(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_GROUPED = r"[+-]?[0-9]+(?:[.,'][0-9]+| [0-9]{3}(?![0-9]))+"
_NUMBER = rf"(?:{_GROUPED}|{PLAIN_NUMBER})"
_NO_LOWER = r"-inf(?:inity)?|low(?:est)?|min"
_NO_UPPER = r"\+?inf(?:inity)?|high(?:est)?|max"
_LOWER = rf"(?:{_NO_LOWER}|(?P<lower>{_NUMBER}))"
_UPPER = rf"(?:{_NO_UPPER}|(?P<upper>{_NUMBER}))"
_TO = r"(?:-|~|\.{2,3}|to|through|thru)"

_CURRENCY = r"[$\u00a3\u00a5\u20a0-\u20bf]|(?<![a-z])(?:usd|eur|gbp|chf|dm)(?![a-z])"
_MEASURE = r"(?<=[0-9+]) ?(%|(?:year|yr|month|week|day|hour|time)s?\b)(?: old)?"
_MORE = "over|above|up|more|older|higher|greater|longer"
_LESS = "under|below|less|fewer|younger|lower|shorter"
_REWRITES = [
    (re.compile(pattern), symbols)
    for pattern, symbols in (
        (r"=<", "<="),
        (r"=>", ">="),
        (rf"^({_NUMBER}) ?(?:\+|plus|(?:and|or|&) (?:{_MORE}))$", r">=\1"),
        (rf"^({_NUMBER}) (?:and|or|&) (?:{_LESS})$", r"<=\1"),
        (r"^between (.+) and ", r"\1 to "),
        (rf"\b(?:at least|from|not? (?:{_LESS}) than|(?:{_MORE}) than or equal to)\b", ">="),
        (rf"\b(?:at most|not? (?:{_MORE}) than|(?:{_LESS}) than or equal to)\b", "<="),
        (r"\bup to(?: and including)?\b", "<="),
        (rf"\b(?:over|above|(?:{_MORE}) than)\b", ">"),
        (rf"\b(?:under|below|(?:{_LESS}) than)\b", "<"),
        (r" ?([<>]=?|=) ?", r"\1"),
    )
]

# In each form, x stands for the feature. An end with no sign is closed.
_FORMS = [
    re.compile(form)
    for form in (
        rf"x?(?P<lower_sign>>=?){_LOWER}",
        rf"x?(?P<upper_sign><=?){_UPPER}",
        rf"{_LOWER}(?P<lower_sign><=?)x(?:(?P<upper_sign><=?){_UPPER})?",
        rf"{_UPPER}(?P<upper_sign>>=?)x(?:(?P<lower_sign>>=?){_LOWER})?",
        rf"(?P<lower_sign>>=?)?{_LOWER} ?{_TO} ?(?P<upper_sign><=?)?{_UPPER}",
        rf"x?(?P<lower_sign>>=?){_LOWER} ?(?:and|but|&|,|;)? ?x?(?P<upper_sign><=?){_UPPER}",
    )
]
_BRACKETS = re.compile(r"([\[\](]) ?(.+?) ?([\[\])])")
_SEPARATORS = [re.compile(pattern) for pattern in (rf";|{_TO}", ", ", ",")]

_LOOSE_NUMBER = r"(?<![a-z0-9.,-])-?[0-9][0-9.,]*"
_INTERVAL_SIGNS = re.compile(
    "|".join(
        (
            r"[<>]",
            r"^[\[\](] ?[^a-z]*(?:inf|[0-9] ?[,;])",
            rf"{_LOOSE_NUMBER} ?(?:[km%]|\W)? ?(?:{_TO}|bis) ?(?:\W ?)?(?:[0-9]|inf|high|max|$)",
            rf"{_LOOSE_NUMBER} ?[km%]? ?(?:\+|plus\b)",
            rf"^(?:{_NO_LOWER}) ?{_TO}",
            rf"\b(?:{_MORE}|{_LESS}|between|at least|at most|from|until|upto)\b",
        )
    )
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ t][0-9:]+)?"
    r"|[0-9]{1,2}([/.-])[0-9]{1,2}\1(?:[0-9]{2}|[0-9]{4})"
    rf"|[0-9]{{1,2}}(?:-|\. ?){_MONTH}(?:-[0-9]+)?"
    rf"|{_MONTH}-[0-9]{{1,2}}"
)


@dataclass(frozen=True)
class Span:
    """An interval whose ends are still text. An end that is None is unbounded.

    ``is_plain`` says that the ends have a decimal point and no separators, as code writes them.
    """

    lower: str | None
    upper: str | None
    lower_open: bool = False
    upper_open: bool = False
    is_bracketed: bool = False
    is_plain: bool = False
    units: frozenset[str] = frozenset()

    @property
    def ends(self) -> list[str]:
        return [end for end in (self.lower, self.upper) if end is not None]


def _normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SYMBOLS).lower().split())


def _without_units(text: str) -> tuple[str, frozenset[str]]:
    currencies = re.findall(_CURRENCY, text)
    measures = [unit.removesuffix("s").replace("yr", "year") for unit in re.findall(_MEASURE, text)]
    bare = re.sub(_CURRENCY, "", re.sub(_MEASURE, "", text))
    return " ".join(bare.split()), frozenset(currencies + measures)


def _with_x(text: str, feature: str) -> str:
    """The text with x for the feature, where a comparison names it or a word of its name."""
    name = _normal(feature[:MAX_CHARACTERS])
    words = re.findall(r"[^\W\d_]{3,}", name)
    subjects = "|".join(map(re.escape, [name, name.replace("_", " "), *words, "...", "value"]))
    before_sign = rf"(?<![^ <>=])(?:{subjects})(?= ?[<>=])"
    after_sign = rf"(?<=[<>=]) ?(?:{subjects})$"
    return re.sub(f"{before_sign}|{after_sign}", "x", text)


def _bracketed(opening: str, inside: str, closing: str) -> Span | None:
    """The ends are split at the clearest kind of separator, if it fits in just one place."""
    for separator in _SEPARATORS:
        found = []
        for match in separator.finditer(inside):
            lower = re.fullmatch(_LOWER, inside[: match.start()].strip())
            upper = re.fullmatch(_UPPER, inside[match.end() :].strip())
            if lower and upper:
                span = Span(lower["lower"], upper["upper"], opening != "[", closing != "]", True)
                is_plain = all(re.fullmatch(PLAIN_NUMBER, end) for end in span.ends)
                found.append(replace(span, is_plain=is_plain and match[0].strip() in ",~"))
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _compared(text: str) -> Span | None:
    for pattern, symbols in _REWRITES:
        text = pattern.sub(symbols, text)
    for form in _FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            return Span(
                parts.get("lower"),
                parts.get("upper"),
                lower_open=parts.get("lower_sign") in ("<", ">"),
                upper_open=parts.get("upper_sign") in ("<", ">"),
            )
    return None


def interval_in(text: str, feature: str) -> Span | None:
    if len(text) > MAX_CHARACTERS:
        return None
    normal = _normal(text)
    if not re.search("[0-9]|inf", normal):
        return None
    if re.search("[<>]", normal):
        normal = _with_x(normal, feature)
    bare, units = _without_units(normal)
    brackets = _BRACKETS.fullmatch(bare)
    span = _bracketed(*brackets.groups()) if brackets else _compared(bare)
    return None if span is None else replace(span, units=units)


def number_in(text: str) -> Span | None:
    """A single number, such as ``0``, ``= 0``, ``[0]`` or ``1 year``, as a span of no width."""
    if len(text) > MAX_CHARACTERS:
        return None
    bare, units = _without_units(_normal(text))
    match = re.fullmatch(rf"(?:==? ?)?({_NUMBER})|\[ ?({PLAIN_NUMBER}) ?\]", bare)
    if match is None:
        return None
    number = match[1] or match[2]
    return Span(number, number, units=units)


def looks_like_interval(text: str) -> bool:
    """True of far more than can be read, so that what cannot is noticed."""
    normal = _normal(text[:MAX_CHARACTERS])
    return bool(re.search("[0-9]", normal) and _INTERVAL_SIGNS.search(normal))


def looks_like_date(text: str) -> bool:
    """Is it what a spreadsheet makes of a range such as ``1-2``?"""
    return _DATE.fullmatch(text.lower()) is not None

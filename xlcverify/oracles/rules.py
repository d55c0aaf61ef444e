"""Reading a printed condition back, so that what is confirmed is what the user was shown."""

import json
import re
from weakref import WeakKeyDictionary

from xlcverify.claims.condition_text import MISSING, UNLISTED
from xlcverify.oracles.meaning.binned import Binned
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.support.memos import memo_of
from xlcverify.support.text import literal

_LOWER = re.compile(r"(\S+) (<=?) ")
_AFTER_NAME = re.compile(r" (?:is a number|([<>]=?|=) (\S+))(?: \(not ([^()]+)\))?")
_MEMBER = re.compile(r'("(?:[^"\\]|\\.)*"|[^",]+)(?:, (?=.)|$)')

_RULES_PER_FEATURE = 512
_parsed: WeakKeyDictionary[Feature, dict[str, Rule]] = WeakKeyDictionary()


def parse_rule(feature: Feature, text: str) -> Rule:
    """Raises ValueError if the text is not a condition on this feature."""
    if not isinstance(feature, Categorical | Binned):  # Its conditions seldom come up again.
        return _parse(feature, text)
    known = memo_of(_parsed, feature)
    if (rule := known.get(text)) is None:
        rule = _parse(feature, text)
        if len(known) < _RULES_PER_FEATURE:
            known[text] = rule
    return rule


def _parse(feature: Feature, text: str) -> Rule:
    name = literal(feature.name)
    if text == f"{name} is missing":
        return Rule(listed=(None,))
    if isinstance(feature, Numeric):
        return _parse_inequality(feature, name, text)
    if not text.startswith(f"{name} = "):
        raise ValueError(text)
    return Rule(listed=(_label(text.removeprefix(f"{name} = ")),))


def _label(word: str) -> str:
    return str(json.loads(word)) if word.startswith('"') else word


def _parse_inequality(feature: Numeric, name: str, text: str) -> Rule:
    lower, lower_open, rest = None, False, text
    before_name = _LOWER.match(text)
    # A bare name holds no "<", so a name that looks like a number cannot be taken for one.
    if before_name and text.startswith(f"{name} <", before_name.end()):
        lower, lower_open = feature.grid.read(before_name[1]), before_name[2] == "<"
        rest = text[before_name.end() :]

    after_name = _AFTER_NAME.fullmatch(rest, len(name)) if rest.startswith(name) else None
    if after_name is None:
        raise ValueError(text)
    sign, word, codes = after_name.groups()
    upper = feature.grid.read(word) if sign in ("<", "<=", "=") else None
    if sign in (">", ">=", "="):
        lower, lower_open = feature.grid.read(word), sign == ">"
    excluded = tuple(map(feature.grid.read, codes.split(", "))) if codes else ()
    return Rule(interval=Interval(lower, upper, lower_open, sign == "<"), excluded=excluded)


def _parse_set(feature: Categorical, inside: str, *, negated: bool) -> Rule:
    words = [match[1] for match in _MEMBER.finditer(inside)]
    if ", ".join(words) != inside:
        raise ValueError(inside)
    marks: dict[str, Value] = {MISSING: None, UNLISTED: feature.unlisted_label}
    named = {marks[word] if word in marks else _label(word) for word in words}
    domain = list(feature.candidates())
    if not named.issubset(domain):
        raise ValueError(inside)
    return Rule(listed=tuple(value for value in domain if (value in named) != negated))


def _parse_ranges(feature: Feature, name: str, text: str) -> list[Rule]:
    """One condition on a number, or several in brackets with ``or`` between them."""
    lower_end = r"[^\s(]+ <=? "
    test = r"is missing|is a number|(?:[<>]=?|=) [^\s)]+"
    codes = r" \(not [^()]+\)"
    one = rf"(?:{lower_end})?{re.escape(name)} (?:{test})(?:{codes})?"
    if re.fullmatch(one, text):
        return [parse_rule(feature, text)]
    parts = re.findall(rf"({one})(?: or |$)", text[1:-1])
    if not parts or f"({' or '.join(parts)})" != text:
        raise ValueError(text)
    return [parse_rule(feature, part) for part in parts]


def parse_union(feature: Feature, text: str) -> list[Rule]:
    """The alternatives of an inflated condition. Raises ValueError if the text is not one on this feature."""
    name = literal(feature.name)
    if not isinstance(feature, Categorical):
        return _parse_ranges(feature, name, text)
    if membership := re.fullmatch(rf"{re.escape(name)} (not )?in \{{(.*)\}}", text):
        return [_parse_set(feature, membership[2], negated=bool(membership[1]))]
    return [parse_rule(feature, text)]

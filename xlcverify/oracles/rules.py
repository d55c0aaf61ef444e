"""Reading a printed condition back, so that what is confirmed is what the user was shown."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from xlcverify.claims.condition_text import MISSING, UNLISTED
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import literal

_LOWER = re.compile(r"(\S+) (<=?) ")
_AFTER_NAME = re.compile(r" (?:is a number|([<>]=?|=) (\S+))(?: \(not ([^()]+)\))?")
_MEMBER = re.compile(r'("(?:[^"\\]|\\.)*"|[^",]+)(?:, (?=.)|$)')


@dataclass(frozen=True)
class Rule:
    """One feature's allowed values: those listed, and the interval less the excluded codes."""

    listed: tuple[Value, ...] = ()
    interval: Interval | None = None
    excluded: tuple[Fraction, ...] = ()

    @cached_property
    def _listed(self) -> frozenset[Value]:
        return frozenset(self.listed)

    @cached_property
    def _excluded(self) -> frozenset[Fraction]:
        return frozenset(self.excluded)

    def allows(self, value: Value) -> bool:
        if isinstance(value, Fraction) and self.interval is not None:
            return value in self.interval and not (self.excluded and value in self._excluded)
        return value in self._listed


def parse_rule(feature: Feature, text: str) -> Rule:
    """Raises ValueError if the text is not a condition on this feature."""
    name = literal(feature.name)
    if text == f"{name} is missing":
        return Rule(listed=(None,))
    if isinstance(feature, Categorical):
        if not text.startswith(f"{name} = "):
            raise ValueError(text)
        label = text.removeprefix(f"{name} = ")
        return Rule(listed=(json.loads(label) if label.startswith('"') else label,))
    return _parse_inequality(feature, name, text)


def _parse_inequality(feature: Numeric, name: str, text: str) -> Rule:
    def number(word: str) -> Fraction:
        return feature.grid.rounded(parse_number(word))

    # A bare name holds no "<", so a name that looks like a number cannot be taken for one.
    start = _LOWER.match(text)
    if start and not text.startswith(f"{name} <", start.end()):
        start = None
    rest = text[start.end() :] if start else text
    match = _AFTER_NAME.fullmatch(rest, len(name)) if rest.startswith(name) else None
    if match is None:
        raise ValueError(text)
    sign, word, codes = match.groups()
    lower, lower_open = (number(start[1]), start[2] == "<") if start else (None, False)
    upper = number(word) if sign in ("<", "<=", "=") else None
    if sign in (">", ">=", "="):
        lower, lower_open = number(word), sign == ">"
    excluded = tuple(map(number, codes.split(", "))) if codes else ()
    return Rule(interval=Interval(lower, upper, lower_open, sign == "<"), excluded=excluded)


def _parse_set(feature: Categorical, inside: str, *, negated: bool) -> Rule:
    words = [match[1] for match in _MEMBER.finditer(inside)]
    if ", ".join(words) != inside:
        raise ValueError(inside)
    marks = {MISSING: None, UNLISTED: feature.unlisted_label}
    values = [marks.get(word, json.loads(word) if word[0] == '"' else word) for word in words]
    domain = [
        *feature.weights,
        *(
            marks[m]
            for m, w in ((MISSING, feature.missing), (UNLISTED, feature.other))
            if w is not None
        ),
    ]
    if not (named := set(values)) <= set(domain):
        raise ValueError(inside)
    return Rule(listed=tuple(value for value in domain if (value in named) != negated))


def parse_union(feature: Feature, text: str) -> list[Rule]:
    """The alternatives of an inflated condition. Raises ValueError if the text is not one on this feature."""
    name = literal(feature.name)
    if isinstance(feature, Categorical):
        if found := re.fullmatch(rf"{re.escape(name)} (not )?in \{{(.*)\}}", text):
            return [_parse_set(feature, found[2], negated=bool(found[1]))]
        return [parse_rule(feature, text)]
    one = rf"(?:[^\s(]+ <=? )?{re.escape(name)} (?:is missing|is a number|(?:[<>]=?|=) [^\s)]+)(?: \(not [^()]+\))?"
    if re.fullmatch(one, text):
        return [parse_rule(feature, text)]
    parts = re.findall(rf"({one})(?: or |$)", text[1:-1])
    if not parts or f"({' or '.join(parts)})" != text:
        raise ValueError(text)
    return [parse_rule(feature, part) for part in parts]

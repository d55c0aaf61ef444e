"""Reading a printed condition back, so that what is confirmed is what the user was shown."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numbers import parse_number
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.model.text import literal

_LOWER = re.compile(r"(\S+) (<=?) ")
_AFTER_NAME = re.compile(r" (?:is a number|([<>]=?|=) (\S+))(?: \(not ([^()]+)\))?")


@dataclass(frozen=True)
class Rule:
    """One feature's allowed values: those listed, and the interval less the excluded codes."""

    listed: tuple[Value, ...] = ()
    interval: Interval | None = None
    excluded: tuple[Fraction, ...] = ()

    def allows(self, value: Value) -> bool:
        if isinstance(value, Fraction) and self.interval is not None:
            return value in self.interval and value not in self.excluded
        return value in self.listed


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

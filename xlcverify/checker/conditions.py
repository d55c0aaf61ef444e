"""Each condition, such as `income >= 50000`, holds as it is printed.

The row must meet the condition, and no value that meets it may have a term that is worse for the
prediction than the row's own. Then an AXp stays sufficient when its features are held only to their
conditions, so the printed rule is true of every point that it describes.
"""

from __future__ import annotations

import json
import re
from fractions import Fraction

from xlcverify.checker.arithmetic import BOTTOM, TOP, End
from xlcverify.checker.features import NumericFeature, Reading
from xlcverify.checker.findings import typed

WORD = r'"(?:[^"\\]|\\.)*"|[^"<>={}]+'  # A JSON string, or bare text.
IS_MISSING = re.compile(rf"(?P<name>{WORD}) is missing", re.DOTALL)
IS_LABEL = re.compile(rf"(?P<name>{WORD}) = (?P<label>{WORD})", re.DOTALL)
IN_RANGE = re.compile(
    r"(?:(?P<first>\S+) (?P<before><=?) (?=.*<))?"
    rf"(?P<name>{WORD}) "
    r"(?:(?P<after>=|[<>]=?) (?P<last>\S+)|is a number)"
    r"(?: \(not (?P<barred>.+)\))?",
    re.DOTALL,
)


def unquoted(word: str) -> str:
    return str(json.loads(word)) if word.startswith('"') else word


def holds_for_sign(reading: Reading, condition: str, sign: int) -> bool:
    """The sign is 1 if greater terms are better for the prediction, and -1 if lesser ones are."""
    judged = reading.judged_conditions
    if (condition, sign) not in judged:
        judged[condition, sign] = judge_condition(reading, condition, sign)
    return judged[condition, sign]


def judge_condition(reading: Reading, condition: str, sign: int) -> bool:
    feature = reading.domain
    if reading.value is None:
        match = IS_MISSING.fullmatch(condition)
        return match is not None and unquoted(match["name"]) == feature.name

    match = (IN_RANGE if isinstance(feature, NumericFeature) else IS_LABEL).fullmatch(condition)
    if match is None or unquoted(match["name"]) != feature.name:
        return False
    if not isinstance(feature, NumericFeature):
        return unquoted(match["label"]) == reading.value

    lower, upper = stated_range(feature, match)
    barred_texts = match["barred"].split(", ") if match["barred"] else []
    barred = [feature.rounded(text) for text in barred_texts]

    def meets_it(value: object) -> bool:
        return isinstance(value, Fraction) and lower <= End(value) <= upper and value not in barred

    terms = [term for code, term in feature.codes.items() if meets_it(code)]
    terms += feature.terms_at_ends(feature.pieces, lower, upper)
    return meets_it(reading.value) and all(sign * term >= sign * reading.term for term in terms)


def stated_range(feature: NumericFeature, match: re.Match[str]) -> tuple[End, End]:
    lower, upper = BOTTOM, TOP
    if match["first"]:
        lower = End(feature.rounded(match["first"]), 1 if match["before"] == "<" else 0)
    relation = match["after"]
    if relation in ("=", "<", "<="):
        upper = End(feature.rounded(match["last"]), -1 if relation == "<" else 0)
    if relation in ("=", ">", ">="):
        lower = max(lower, End(feature.rounded(match["last"]), 1 if relation == ">" else 0))
    return lower, upper


def says_just(reading: Reading, condition: str) -> bool:
    """Of a condition that the row meets: whether no other value does."""
    if reading.value is None or not isinstance(reading.domain, NumericFeature):
        return True
    match = IN_RANGE.fullmatch(condition)
    return match is not None and set(stated_range(reading.domain, match)) == {
        End(typed(reading.value, Fraction))
    }

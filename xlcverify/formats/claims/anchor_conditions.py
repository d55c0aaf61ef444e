"""The text of a condition, as anchor-exp and alibi print it: ``28.00 < Hours <= 45.00``, ``Sex = Male``.

They quote nothing, and a name or a category may itself hold ``<`` or ``=``. So every way to cut the
text at an operator is tried, and it must have just one reading in this model.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from xlcverify.claims.anchors import Among, Between, Condition
from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.grid import Grid
from xlcverify.model.links import Linked
from xlcverify.model.numeric import Numeric, number_of
from xlcverify.model.text.words import terms_among
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import quoted, some, suggestion

MAX_CHARACTERS = 2_000

_OPERATOR = re.compile(r"[<>=]=?|[≤≥]")
_LOWER_END = re.compile(r"\s*([+-]?[0-9.][0-9./eE+-]*)\s*(<=?|≤)")
_NULLS = ("nan", "None", "<NA>")


def _is_number(text: str) -> bool:
    try:
        return number_of(text, Grid()) is not None
    except InputError:
        return False


def _holds(condition: Between, number: int) -> bool:
    lower, upper = condition.lower, condition.upper
    is_above = lower is None or number > lower or (number == lower and not condition.lower_open)
    is_below = upper is None or number < upper or (number == upper and not condition.upper_open)
    return is_above and is_below


def _range(text: str, name: str, grid: Grid, tests: Sequence[tuple[str, str]]) -> Between:
    """From operators and their numbers, with the column on the left of each."""
    condition = Between(text=text, column=name)
    for operator, word in tests:
        # Under float inputs, a number stands for the float that it is read as.
        number, is_open = grid.rounded(parse_number(word.strip())), operator in ("<", ">")
        if operator[0] in ">≥=":
            condition = replace(condition, lower=number, lower_open=is_open)
        if operator[0] in "<≤=":
            condition = replace(condition, upper=number, upper_open=is_open)
    return condition


def _category(feature: Categorical, word: str) -> str | None:
    if word.strip() in _NULLS and word.strip() not in feature.weights:
        return None
    label = feature.read(word.removeprefix(" "))
    feature.term(label)  # This refuses one that is outside the domain.
    return label


class ConditionReader:
    """``whole`` is the model as it was loaded, and ``view`` that of the row's features."""

    def __init__(self, whole: Model, view: Model) -> None:
        self._derived, self._unused = whole.dependence.derived, whole.unused
        self._terms = terms_among(whole, view.feature_names)
        self._columns: dict[str, Feature] = {}
        for feature in view.features:
            parts = feature.parts if isinstance(feature, Linked) else [feature]
            self._columns.update((part.name, part) for part in parts)
        self._categorical = [f for f in self._columns.values() if isinstance(f, Categorical)]
        self._one_hot = {
            column: (feature.name, label)
            for feature in self._categorical
            for label, column in feature.columns.items()
        }
        self._names = dict.fromkeys([*self._columns, *self._one_hot, *self._derived])

    @cached_property
    def _by_spelling(self) -> dict[object, list[str]]:
        groups: dict[object, list[str]] = {}
        for name in self._names:
            groups.setdefault(spelling_key(name), []).append(name)
        return groups

    def _named(self, text: str) -> list[str]:
        if text.strip() in self._names:
            return [text.strip()]
        return self._by_spelling.get(spelling_key(text), [])

    def _on_one_hot_column(self, condition: Between) -> Among:
        name, label = self._one_hot[condition.column]
        when_on, when_off = _holds(condition, 1), _holds(condition, 0)
        labels = () if when_on == when_off else (label,)
        return Among(text=condition.text, column=name, labels=labels, negated=when_off)

    def _condition(self, text: str, name: str, tests: Sequence[tuple[str, str]]) -> Condition:
        if name in self._derived:
            raise InputError(
                f"{quoted(name)} is derived, and a rule can bound only the columns of its formula; "
                "leave it out of the explainer's features"
            )
        if name not in self._columns:
            return self._on_one_hot_column(_range(text, name, Grid(), tests))
        feature, (operator, word) = self._columns[name], tests[-1]
        is_equality = operator[0] == "="
        if isinstance(feature, Numeric):
            if is_equality and word.strip() in _NULLS:
                return Among(text=text, column=name, labels=(None,))
            return _range(text, name, feature.grid, tests)
        if is_equality:
            return Among(text=text, column=name, labels=(_category(feature, word),))
        # A column that the model never uses is stored as categories, whatever it holds.
        if name not in self._unused and not all(map(_is_number, feature.weights)):
            raise InputError(
                f"the categories of {quoted(name)} are not numbers, so they have no range; "
                "give the explainer its categorical_names"
            )
        return _range(text, name, Grid(), tests)

    def _cuts(self, text: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Each way to see a name in the text, with the tests on it."""
        lower = _LOWER_END.match(text)
        for found in _OPERATOR.finditer(text):
            test = found[0], text[found.end() :]
            yield text[: found.start()], [test]
            if lower and lower.end() < found.start() and found[0][0] in "<≤":
                above = ">" if lower[2] == "<" else ">="
                yield text[lower.end() : found.start()], [(above, lower[1]), test]

    def _alone(self, text: str) -> Iterator[Condition]:
        """Both libraries leave the name off a category with ``<`` or ``>`` in it, and off a word."""
        if text in self._terms:
            yield Between(text=text, column=text, lower=Fraction(1))
        if "<" in text or ">" in text:
            having = (feature for feature in self._categorical if text in feature.weights)
            yield from (Among(text=text, column=f.name, labels=(text,)) for f in having)

    def _unknown(self, text: str) -> InputError:
        names = [name.strip() for name, _ in self._cuts(text) if not _is_number(name)]
        if not names:
            also = ", or a term of the row that the model knows" if self._terms else ""
            return InputError(
                f"it is no condition; write one like 'a > 1', '1 < a <= 2' or 'b = x'{also}"
            )
        name, known = names[-1], list(self._columns)
        return InputError(
            f"unknown feature {quoted(name)}{suggestion(name, known)}; use one of {some(known)}"
        )

    def _read(self, text: str) -> Condition:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"it has over {MAX_CHARACTERS:,} characters; give one condition")
        readings, errors = list(self._alone(text)), []
        for spelling, tests in self._cuts(text):
            for name in self._named(spelling):
                try:
                    readings.append(self._condition(text, name, tests))
                except InputError as error:
                    errors.append(error)
        if len(readings) > 1:
            columns = some([reading.column for reading in readings])
            raise InputError(f"it could be about any of {columns}; write it as NAME = VALUE")
        if not readings:
            raise errors[-1] if errors else self._unknown(text)
        return readings[0]

    def read(self, text: str) -> Condition:
        with located(f"the condition {quoted(text)}"):
            return self._read(text)

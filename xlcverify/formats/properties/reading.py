"""From a request to a property of one model's columns, categories and classes."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from xlcverify.claims.properties import (
    Among,
    Between,
    Condition,
    Independent,
    Monotone,
    Property,
    Rule,
    SameAs,
)
from xlcverify.claims.subjects import WholeSubject
from xlcverify.formats.conditions.names import Names, require_short, unquoted
from xlcverify.formats.conditions.reading import label_named, read_conditions
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.writer import model_text
from xlcverify.formats.properties.requests import Order, Request
from xlcverify.formats.tables.columns import column_names
from xlcverify.model.blocks.exclusions import Test
from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model, require_distinct
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Numeric
from xlcverify.model.unused_columns import require_no_dummies, require_not_used
from xlcverify.model.view import require_not_derived
from xlcverify.model.whole import require_comparable, used_features
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import format_number, parse_number
from xlcverify.support.text import quoted, some

_RULE = re.compile(r"\s*if\s+(.+)\s+then\s+(.+?)\s*", re.IGNORECASE | re.DOTALL)


def _end(
    grid: Grid, number: Fraction | None, is_open: bool, outward: int
) -> tuple[str | None, bool]:
    """Among doubles, ``x > 0.5`` says the same as ``x >= 0.5000000000000001``, and reads better."""
    if number is None:
        return None, False
    if grid == Grid("float64"):
        beyond = grid.text(grid.beside(number, outward, strictly=True))
        if len(beyond) < len(grid.text(number)):
            return beyond, True
    return grid.text(number), is_open


def _as_cells(test: Test, feature: Feature) -> Among | Between:
    if (interval := test.interval) is None:
        return Among(tuple(map(feature.write, test.listed)), test.negated)
    assert isinstance(feature, Numeric)
    lower, lower_open = _end(feature.grid, interval.lower, interval.lower_open, -1)
    upper, upper_open = _end(feature.grid, interval.upper, interval.upper_open, 1)
    codes = tuple(feature.grid.text(code) for code in sorted(feature.special) if code in interval)
    return Between(lower, upper, lower_open, upper_open, codes)


class _Columns:
    """The names that a property may have. ``in_data`` are further ones, which no model uses."""

    def __init__(self, models: Sequence[Model], in_data: Collection[str]) -> None:
        self._models = models
        self._used: dict[str, Feature] = {}
        for model in reversed(models):
            self._used |= used_features(model)
        self._own = Names([*self._used, *(name for own in models for name in column_names(own))])
        self._all = Names([*self._own.all, *in_data])

    def name(self, text: str) -> str:
        name = self._own.find(text) or self._all.require(text)
        for model in () if name in self._used else self._models:
            require_not_derived(model, [name])
            if name in model.unused:
                require_no_dummies(model, name)
            else:
                require_not_used(model, name)
        return name

    def feature(self, text: str) -> Feature:
        if (name := self.name(text)) not in self._used:
            raise InputError(f"the model never uses {quoted(name)}; leave it out")
        return self._used[name]

    def conditions(self, texts: Iterable[str]) -> tuple[Condition, ...]:
        found = []
        for text in texts:
            with located(quoted(text)):
                for tests in read_conditions(text, self._all, self.feature, whole_ranges=True):
                    if not tests:
                        raise InputError("no value is like that; correct the condition")
                    feature = self._used[tests[0].name]
                    found.append(
                        Condition(feature.name, tuple(_as_cells(t, feature) for t in tests))
                    )
        return tuple(found)


def _order_of(feature: Feature, labels: Sequence[str]) -> tuple[str, ...]:
    name = quoted(feature.name)
    if not isinstance(feature, Categorical):
        if labels:
            raise InputError(f"{name} is a number, and has its own order; give its name alone")
        return ()
    if not labels:
        numbers = {key for key in map(spelling_key, feature.weights) if not isinstance(key, str)}
        if feature.weights.keys() == {"False", "True"}:
            return "False", "True"
        if len(numbers) < len(feature.weights):
            raise InputError(
                f"the categories of {name} have no order; list them from the lowest, as in "
                f"'{feature.name}: a, b, c', or in Python and TOML as a table of one list"
            )
        return ()
    order = tuple(label_named(feature, label) for label in labels)
    require_distinct("category", order)
    if len(order) < 2:
        raise InputError(f"the order of {name} has one category; list at least two")
    return order


def _class_for_order(model: Model, label: str | None) -> str:
    if label is not None:
        return model.class_named(label)
    if len(model.classes) > 2:
        raise InputError(
            f"say whose score is meant, with --class (label in Python); use one of {some(model.classes)}"
        )
    return model.classes[1]


def _tolerance(given: object) -> str | None:
    if given is None:
        return None
    with located("the tolerance"):
        if (number := parse_number(str(given).strip())) < 0:
            raise InputError("it is negative; give 0 or more")
    return format_number(number) if number else None


def _rule(text: str, model: Model, columns: _Columns, where: tuple[Condition, ...]) -> Rule:
    require_short(text)
    if (found := _RULE.fullmatch(text)) is None:
        raise InputError(f"{quoted(text)} is no rule; write it as IF a = x and b > 3 THEN class")
    label = found[2] if found[2] in model.classes else model.class_named(unquoted(found[2]))
    return Rule(conditions=columns.conditions([found[1]]), label=label, where=where)


def _same_as(other: Model, where: tuple[Condition, ...]) -> SameAs:
    name = Path(other.source_files[0]).name if other.source_files else "the other model"
    digest = hashlib.sha256(model_text(other).encode()).hexdigest()
    return SameAs(other=digest, other_name=name, where=where)


def read_request(
    request: Request, model: Model, in_data: Collection[str] = ()
) -> tuple[WholeSubject, Property]:
    """``in_data`` are the columns of the user's rows, if there are any."""
    subject = request.subject
    with located(request.place):
        if request.kind == "same_as":
            other = subject if isinstance(subject, Model) else load_model(str(subject))
            require_comparable(model, other)
            where = _Columns([model, other], in_data).conditions(request.where)
            return WholeSubject(model, other), _same_as(other, where)
        columns = _Columns([model], in_data)
        where = columns.conditions(request.where)
        claim: Property
        if isinstance(subject, Order):
            feature = columns.feature(subject.column)
            claim = Monotone(
                column=feature.name,
                rising=request.kind == "increasing",
                label=_class_for_order(model, request.label),
                order=_order_of(feature, subject.labels),
                tolerance=_tolerance(request.tolerance),
                where=where,
            )
        elif isinstance(subject, list):
            claim = Independent(
                columns=tuple(dict.fromkeys(map(columns.name, subject))), where=where
            )
        else:
            claim = _rule(str(subject), model, columns, where)
        return WholeSubject(model), claim

"""Adding an exclusion to a model."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from xlcverify.formats.conditions.names import Names
from xlcverify.formats.conditions.reading import read_exclusions
from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.features import (
    changed,
    feature_named,
    on_discrete_grid,
    with_feature,
)
from xlcverify.importers.dependence.tree_grids import with_discrete_number
from xlcverify.importers.dependence.whole_numbers import is_whole_in, with_whole_numbers
from xlcverify.importers.sample import Column
from xlcverify.model.blocks.exclusions import Exclusion, Test
from xlcverify.model.blocks.limits import span_within, without_outer_ends
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.forest import binned_for_exclusions
from xlcverify.model.numeric import Binned, Interval, Numeric
from xlcverify.support.errors import ImportNotice, InputError
from xlcverify.support.text import plural, quoted, some


def _telling_values(feature: Feature, tests: Sequence[Test]) -> Iterator[Value]:
    """Values of the domain among which is every way of passing and failing the tests."""
    if feature.missing is not None:
        yield None
    if isinstance(feature, Categorical):
        yield from feature.weights
        if feature.other is not None:
            yield feature.unlisted_label
        return
    yield from feature.special
    intervals = [test.interval for test in tests if test.interval is not None]
    intervals += [piece.interval for piece in feature.pieces]
    ends = {end for own in intervals for end in (own.lower, own.upper) if end is not None}
    for end in ends | {Fraction(0), *feature.special}:
        for direction, strictly in product((-1, 1), (False, True)):
            value = feature.grid.beside(end, direction, strictly=strictly)
            if feature.has_place_for(value):
                yield value


def require_a_point(model: Model) -> None:
    """That in each block, something is not excluded."""
    for block in model.blocks:
        exclusions = [model.exclusions[place] for place in block.exclusions]
        features = [model.features[place] for place in block.features]
        ways = []
        for feature in features:
            own = [test for tests in exclusions for test in tests if test.name == feature.name]
            values = _telling_values(feature, own)
            ways.append({frozenset(t for t in own if t.holds(feature, value)) for value in values})
        passed = (frozenset().union(*choice) for choice in product(*ways))
        if all(any(map(tests.issuperset, exclusions)) for tests in passed):
            raise InputError(
                f"no values of {some([f.name for f in features])} are left, so the domain is empty; "
                "an exclusion says what cannot be, so drop or narrow one"
            )


def _rows_meeting(model: Model, tests: Exclusion, data: Data) -> Column:
    meeting = np.ones(data.length, bool)
    for test in tests:
        feature = feature_named(model, test.name)
        values, codes = data.read(model, feature)
        # The last entry is for the cells that cannot be read.
        meeting &= np.array([*(test.holds(feature, value) for value in values), False])[codes]
    return meeting


def _with_fit_feature(model: Model, name: str, data: Data | None) -> Model:
    """An earlier exclusion has its numbers on the feature's grid, so then that stays."""
    if any(test.name == name for tests in model.exclusions for test in tests):
        return model
    model = with_feature(model, name, data)
    if not model.is_additive:
        return with_discrete_number(model, name, data)
    return with_whole_numbers(changed(model, name, on_discrete_grid), name, data)


def _is_whole(model: Model, name: str) -> bool:
    feature = feature_named(model, name) if name in model.feature_names else None
    return isinstance(feature, Numeric) and feature.grid.integer


def _stays_real(model: Model, name: str, data: Data | None) -> bool:
    feature = feature_named(model, name)
    return isinstance(feature, Numeric) and not feature.grid.integer and is_whole_in(data, name)


def _notices_on_numbers(
    before: Model, after: Model, text: str, tests: Sequence[Test], data: Data | None
) -> Iterator[str]:
    for name in dict.fromkeys(test.name for test in tests):
        intervals = (test.interval for test in tests if test.name == name and test.interval)
        has_a_point = any(own.lower is not None and own.lower == own.upper for own in intervals)
        if _is_whole(after, name) and not _is_whole(before, name):
            yield (
                f"{quoted(name)} is in an exclusion and is whole in the data, so it now takes only "
                "whole numbers; if it can have a fraction, import with a row that has one"
            )
        elif _stays_real(after, name, data):
            yield (
                f"{quoted(name)} is whole in the data, but the model tells its fractions apart, so it "
                "still takes any number and a change may stop just short of an exclusion; give a step of 1"
            )
        elif has_a_point and not _is_whole(after, name):
            yield (
                f"the exclusion {quoted(text)} rules out single values of {quoted(name)}, which takes "
                "any number, so a change may stop just beside one; give an interval, or "
                "declare it with data in which that column is whole"
            )


def _notices_on_codes(model: Model, text: str, tests: Sequence[Test]) -> Iterator[str]:
    """Trees may take an everyday number such as 0 for missing, which no inequality then covers."""
    for test in () if model.is_additive else tests:
        feature = feature_named(model, test.name)
        if isinstance(feature, Numeric) and test.interval is not None:
            own = (t for each in model.exclusions for t in each if t.name == test.name)
            listed = {value for other in own if not other.negated for value in other.listed}
            for code in filter(test.interval.__contains__, feature.special):
                if code in listed:
                    continue
                yield (
                    f"the trees take {feature.write(code)} in {quoted(test.name)} for a missing value, so "
                    f"the exclusion {quoted(text)} does not cover it; only one with '=' does"
                )


def _within_limits(model: Model, tests: Exclusion) -> Exclusion | None:
    """With no end at or beyond a binned number's limits. None if no row can meet it."""
    kept = []
    for test in tests:
        feature = feature_named(model, test.name)
        if test.interval is None or not isinstance(feature, Binned):
            kept.append(test)
            continue
        interval = without_outer_ends(test.interval, span_within(feature, model.reading.limits))
        if interval is None:
            return None
        others = (*feature.special, *[None] * (feature.missing is not None))
        if interval != Interval():
            kept.append(replace(test, interval=interval))
        elif others:
            kept.append(Test(test.name, others, negated=True))
    if not kept:
        raise InputError("every row meets it; an exclusion says what cannot be, so narrow it")
    return tuple(kept)


def with_exclusion(model: Model, text: str, names: Names, data: Data | None) -> Model:
    before = model

    def as_it_will_be(name: str) -> Feature:
        return feature_named(_with_fit_feature(before, name, data), name)

    found = read_exclusions(text, names, as_it_will_be)
    every_test = [test for tests in found for test in tests]
    for name in dict.fromkeys(test.name for test in every_test):
        model = _with_fit_feature(model, name, data)
    found = list(filter(None, (_within_limits(model, tests) for tests in found)))
    model = replace(model, exclusions=tuple(dict.fromkeys((*model.exclusions, *found))))
    model = binned_for_exclusions(model)
    require_a_point(model)
    notices = [
        *_notices_on_numbers(before, model, text, every_test, data),
        *_notices_on_codes(model, text, every_test),
    ]
    for notice in dict.fromkeys(notices):
        warnings.warn(notice, ImportNotice, stacklevel=2)
    if data is not None:
        meeting = np.any([_rows_meeting(model, tests, data) for tests in found], axis=0)
        if meeting.any():
            warnings.warn(
                f"the exclusion {quoted(text)} rules out {plural(int(meeting.sum()), 'row')} of the "
                f"data, first row {meeting.argmax() + 1}; such a row is explained without it",
                ImportNotice,
                stacklevel=2,
            )
    return model

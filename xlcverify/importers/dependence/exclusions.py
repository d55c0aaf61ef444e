"""Adding an exclusion to a model."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.exclusion_text import read_exclusions
from xlcverify.importers.dependence.features import (
    changed,
    feature_named,
    on_discrete_grid,
    with_feature,
)
from xlcverify.importers.dependence.names import Names
from xlcverify.importers.sample import Column
from xlcverify.model.blocks.exclusions import Exclusion, Test
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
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


def with_exclusion(model: Model, text: str, names: Names, data: Data | None) -> Model:
    def as_it_will_be(name: str) -> Feature:
        return on_discrete_grid(feature_named(with_feature(model, name, data), name))

    found = read_exclusions(text, names, as_it_will_be)
    for name in dict.fromkeys(test.name for tests in found for test in tests):
        model = changed(with_feature(model, name, data), name, on_discrete_grid)
    model = replace(model, exclusions=tuple(dict.fromkeys((*model.exclusions, *found))))
    require_a_point(model)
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

"""The types of number in which a user's function computes something else than in the data's own.

The square of an int32 wraps around, the reciprocal of an integer is 0, and 4 and 4.0 are different texts.
So the same whole numbers are given to the estimator in every type, and rows are refused where it differs.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from xlcverify.importers.fidelity import (
    DisagreementError,
    Original,
    UnfitError,
    asking,
    check_columns,
)
from xlcverify.importers.sample import Column, Sample, is_absent
from xlcverify.model.classifier import Model
from xlcverify.model.numeric import Binned, Interval, Numeric
from xlcverify.model.reading_rules import NUMBER_TYPES, Limits
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_ROWS = 64
_FAR = 2**31  # As far beyond the bounds as a type is tried.


def _has_term(feature: Numeric, number: int) -> bool:
    try:
        feature.term(Fraction(number))
    except InputError:
        return False
    return True


def _whole_numbers(model: Model, index: int, data: Column) -> list[int]:
    """Some that the feature can take, with the least and the greatest."""
    if data.dtype.kind not in "fiu" or is_absent(data).all():
        return []
    values, feature = np.unique(data[~is_absent(data)]), model.features[index]
    whole = {int(value) for value in values[values % 1 == 0]}
    if isinstance(feature, Numeric) and not isinstance(feature, Binned):
        lower, upper = math.ceil(feature.bounds.lower or 0), math.floor(feature.bounds.upper or 0)
        spread = (lower + (upper - lower) * step // _ROWS for step in range(_ROWS + 1))
        whole.update(x for x in spread if _has_term(feature, x))
    ordered = sorted(x for x in whole if abs(x) < 2**53)
    return ordered[:: len(ordered) // _ROWS + 1] + ordered[-1:]


class _Trials:
    def __init__(self, model: Model, original: Original, sample: Sample) -> None:
        self._original, self._allowed = original, 2 * float(model.rounding_error or 0)
        self._model, self._first = model, sample.rows([0])

    def _table(self, columns: Mapping[int, Column]) -> Sample:
        rows = max(map(len, columns.values()))
        places = range(len(self._first.names))
        return self._first.with_columns(
            [np.resize(columns.get(index, self._first.column(index)), rows) for index in places]
        )

    def _scores(self, columns: Mapping[int, Column]) -> Column | None:
        try:
            with asking("numbers of another type"):
                return np.asarray(self._original.scores(self._table(columns).table()), float)
        except UnfitError:
            return None

    def require_right_in_own_type(self, index: int, numbers: list[int]) -> None:
        """The probes are floats, and would not show an integer that wraps around within the bounds."""
        if (own := self._usual_type(index, numbers)).kind == "f":
            return
        try:
            check_columns(
                self._model, self._original, self._table({index: np.array(numbers, own)}), "probe"
            )
        except DisagreementError:
            raise InputError(
                f"the steps' arithmetic on {quoted(self._first.names[index])} is not that of real numbers "
                f"when it is {own.name}, somewhere between its bounds; give it floats, and fit again"
            ) from None

    def agree(self, numbers: Mapping[int, list[int]], kind: str) -> bool:
        """Those numbers that the type can hold. Where the data's own type fails, nothing can differ."""
        ends = (
            (-math.inf, math.inf) if kind == "float64" else (np.iinfo(kind).min, np.iinfo(kind).max)
        )
        held = {
            i: kept
            for i, own in numbers.items()
            if (kept := [x for x in own if ends[0] <= x <= ends[1]])
        }
        if not held:
            return True
        usual = self._scores(
            {i: np.array(own).astype(self._usual_type(i, own)) for i, own in held.items()}
        )
        if usual is None:
            return True
        other = self._scores({i: np.array(own, kind) for i, own in held.items()})
        return other is not None and bool(np.allclose(other, usual, rtol=1e-12, atol=self._allowed))

    def _usual_type(self, index: int, numbers: list[int]) -> np.dtype[np.generic]:
        own = self._first.column(index).dtype
        fits = (
            own.kind == "f"
            or np.iinfo(own).min <= min(numbers) <= max(numbers) <= np.iinfo(own).max
        )
        return own if fits else np.dtype(np.int64)


def _far_numbers(model: Model, index: int, within: list[int]) -> list[int]:
    """Around each power of 2 beyond the bounds, as far as the feature's limits."""
    feature = model.features[index]
    if not isinstance(feature, Numeric):
        return within
    limits = Interval(*model.reading.limits.get(feature.name, (None, None)))
    far = (
        sign * (2**bits - less)
        for bits in range(_FAR.bit_length())
        for less in (0, 1)
        for sign in (1, -1)
    )
    return [
        *within,
        *(x for x in far if Fraction(x) in limits and not within[0] <= x <= within[-1]),
    ]


def _without_gaps_in_integers(model: Model) -> Model:
    """A missing value would turn its whole column into floats."""
    names = {
        name for name, kinds in model.reading.types.items() if kinds.get("float64", ()) is None
    }
    if not names or not model.is_additive:
        return model
    scores = (
        replace(
            score,
            features=tuple(
                replace(f, missing=None) if f.name in names else f for f in score.features
            ),
        )
        for score in model.scores
    )
    return replace(model, scores=tuple(scores))


def with_number_types(
    model: Model, original: Original, sample: Sample, computed: Collection[int]
) -> Model:
    """``computed`` are the columns that go through a user's code. All columns change type together."""
    if not computed or sample.sparse:
        return model
    columns = (sample.column(index) for index in range(len(sample.names)))
    found = {index: _whole_numbers(model, index, column) for index, column in enumerate(columns)}
    within = {index: numbers for index, numbers in found.items() if numbers}
    watched = [index for index in computed if index in within]
    beyond = within | {index: _far_numbers(model, index, within[index]) for index in watched}
    trials, types = _Trials(model, original, sample), dict[str, dict[str, Limits | None]]()
    for index in watched:
        trials.require_right_in_own_type(index, within[index])
    for kind in NUMBER_TYPES if watched else ():
        is_right_within = trials.agree(within, kind)
        if is_right_within and trials.agree(beyond, kind):
            continue
        for index in watched:
            own = sample.column(index).dtype
            is_own = own.name == kind or kind == ("float64" if own.kind == "f" else "int64")
            if not is_own:
                ends = Fraction(within[index][0]), Fraction(within[index][-1])
                types.setdefault(sample.names[index], {})[kind] = ends if is_right_within else None
    return _without_gaps_in_integers(replace(model, reading=replace(model.reading, types=types)))

"""The values that a suggested change may give a feature."""

from fractions import Fraction

from xlcverify.claims.constraints import Constraints
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import first_multiple, grid_of
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.links import Linked
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.values import Rule, Value

NO_CHANGE = Rule()


def origin_of(feature: Numeric, value: Value) -> Fraction | None:
    """The row's value, if it is an ordinary number, from which a distance can be measured."""
    return value if isinstance(value, Fraction) and not feature.is_code(value) else None


def _allowed_combinations(link: Linked, own: Value, constraints: Constraints) -> Rule:
    """Those in which each column keeps its value, or makes a change that it could make alone."""
    before = link.values[str(own)]
    rules = [allowed_changes(*pair, constraints) for pair in zip(link.columns, before, strict=True)]
    labels = (
        label
        for label, after in link.values.items()
        if all(
            old == new or rule.allows(new)
            for old, new, rule in zip(before, after, rules, strict=True)
        )
    )
    return Rule(listed=tuple(labels))


def allowed_changes(feature: Feature, value: Value, constraints: Constraints) -> Rule:
    """Never the missing value, a special code, or a category that is unlisted or blank."""
    if isinstance(feature, Linked):
        return _allowed_combinations(feature, value, constraints)
    if feature.name in constraints.immutable:
        return NO_CHANGE
    may_fall = feature.name not in constraints.rise_only
    may_rise = feature.name not in constraints.fall_only
    if isinstance(feature, Categorical):
        labels = tuple(label for label in feature.weights if label.strip())
        return Rule(listed=labels) if may_fall and may_rise else NO_CHANGE

    assert isinstance(feature, Numeric)
    origin = origin_of(feature, value)
    if origin is None and not (may_fall and may_rise):
        return NO_CHANGE  # Nothing lies above or below a missing value or a code.
    side = Interval(None if may_fall else origin, None if may_rise else origin)
    return Rule(interval=side, excluded=tuple(feature.special))


class Multiples:
    """The multiples of a step, each rounded as a cell is, that are no special code."""

    def __init__(self, feature: Numeric, step: Fraction) -> None:
        self._feature = feature
        self._floats = grid_of(feature.grid.inputs, False)
        # The whole multiples of p/q are the multiples of p.
        self._step = Fraction(step.numerator) if feature.grid.integer else step

    def first_from(self, value: Fraction, direction: int, *, strictly: bool) -> Fraction:
        """The first that is met on the way up or down from the value."""
        found = self._first_even_if_a_code(value, direction, strictly=strictly)
        while self._feature.is_code(found):
            found = self._first_even_if_a_code(found, direction, strictly=True)
        return found

    def _first_even_if_a_code(self, value: Fraction, direction: int, *, strictly: bool) -> Fraction:
        floats, step = self._floats, self._step
        if not floats.discrete:
            return first_multiple(step, value, direction, strictly=strictly)
        # Rounding keeps order. So if any multiple that is short of the first float rounds to it,
        # the last of them does, and otherwise the next multiple is the answer.
        first_float = floats.first_from(value, direction, strictly=strictly)
        short_of_it = first_multiple(step, first_float, -direction, strictly=False)
        if floats.rounded(short_of_it) == first_float:
            return first_float
        return floats.rounded(short_of_it + direction * step)

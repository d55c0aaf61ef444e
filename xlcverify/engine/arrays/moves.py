"""Where a feature can be moved from each stretch, as tables. ``engine/threshold/actions.py`` defines the moves."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from xlcverify.claims.constraints import Constraints, origin_of
from xlcverify.claims.steps import steps_for
from xlcverify.engine.arrays.compiled import Compiled, Stretch, blurred
from xlcverify.engine.threshold.actions import doors_of, farthest_choice, ordinary_choices
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Value
from xlcverify.model.float_values import value_of
from xlcverify.model.numeric import ZERO, Binned, Real

_MOST_OPTIONS = 48
_MOST_STEPS = 10**14
_EXAMPLES = (Fraction(1, 2), ZERO)  # The default step of a whole number is another.


class Option(NamedTuple):
    value: Value
    gain: Fraction


class Moves:
    """Tables by the row's class, its stretch and, where there is a third index, whether its number is whole.

    A category or a bin has ``options``, which are places in ``targets``. A number with one slope ``slides``
    by steps, up to its ``ends``. Any other move leaves its row in doubt.
    """

    def __init__(self, compiled: Compiled, constraints: Constraints) -> None:
        self._compiled, self._constraints = compiled, constraints
        shape = 2, len(compiled.stretches)
        self.far_terms, self.gains = np.zeros(shape), np.zeros(shape)
        self.ends, self.slides = np.zeros(shape), np.zeros(shape, bool)
        self.step_tops, self.step_bottoms = np.ones((shape[1], 2)), np.ones((shape[1], 2))
        self.is_jump = np.array([self._jumps(own) for own in compiled.stretches])
        self.has_origin = np.array([self._origin(own) is not None for own in compiled.stretches])
        self.can_gain = np.zeros(shape, bool)
        listed: dict[tuple[int, int, int], list[Option]] = {}
        gains = []
        for side, (index, stretch) in product((0, 1), enumerate(compiled.stretches)):
            gains.append(self._enter_farthest(side, index, stretch))
            if self.is_jump[index] and gains[-1]:
                for is_whole in (0, 1):
                    listed[side, index, is_whole] = self._options(side, stretch, is_whole)
        self.blurred_gains = blurred(gains, compiled.scale).reshape(shape)
        self._enter_options(listed)

    def _jumps(self, stretch: Stretch) -> bool:
        return isinstance(self._compiled.features[stretch.place], Categorical | Binned)

    def _origin(self, stretch: Stretch) -> Fraction | None:
        return origin_of(self._compiled.features[stretch.place], stretch.value)

    def _enter_farthest(self, side: int, index: int, stretch: Stretch) -> Fraction:
        """Returns the gain, if the stretch is level."""
        feature, sign, scale = (
            self._compiled.features[stretch.place],
            2 * side - 1,
            self._compiled.scale,
        )
        way = self._constraints.way(feature, stretch.value)
        end, term = farthest_choice(feature, stretch.value, way, sign) or (None, stretch.term)
        gain = max(ZERO, sign * (stretch.term - term))
        self.far_terms[side, index], self.gains[side, index] = term * scale, gain * scale
        self.can_gain[side, index] = end is not None
        if isinstance(feature, Real) and self.has_origin[index] and isinstance(end, Fraction):
            self.ends[side, index] = end
            is_held = value_of(float(end), feature.grid) == end
            self.slides[side, index] = is_held and self._enter_steps(index, feature)
        return ZERO if stretch.slope else gain

    def _enter_steps(self, index: int, feature: Real) -> bool:
        """Whether every multiple within the bounds is a short decimal, which one division gives."""
        reach = max(abs(feature.lower), abs(feature.upper))
        for is_whole, example in enumerate(_EXAMPLES):
            size = steps_for(feature, example, self._constraints.steps).size
            unit = next((10**k for k in range(15) if 10**k % size.denominator == 0), None)
            if unit is None or (reach + size) * unit > _MOST_STEPS or feature.special:
                return False
            self.step_tops[index, is_whole], self.step_bottoms[index, is_whole] = size * unit, unit
        return True

    def _each_option(self, side: int, stretch: Stretch, is_whole: int) -> Iterator[Option]:
        feature, sign = self._compiled.features[stretch.place], 2 * side - 1
        if isinstance(feature, Categorical):
            choices = ordinary_choices(feature, sign)
        else:
            origin, way = self._origin(stretch), self._constraints.way(feature, stretch.value) or 0
            doors = doors_of(steps_for(feature, _EXAMPLES[is_whole], self._constraints.steps))
            choices = [
                (value, term)
                for _, entries in doors
                for way_in, value, term in entries
                if origin is None or (way != -way_in and (value > origin) == (way_in > 0))
            ]
        return (Option(value, sign * (stretch.term - term)) for value, term in choices)

    def _options(self, side: int, stretch: Stretch, is_whole: int) -> list[Option]:
        """In the order in which equally good ones are preferred. There are none if they are too many."""
        feature = self._compiled.features[stretch.place]
        if (
            len(feature.weights if isinstance(feature, Categorical) else feature.pieces)
            > _MOST_OPTIONS
        ):
            return []
        options = [own for own in self._each_option(side, stretch, is_whole) if own.gain > 0]
        if self._origin(stretch) is None:  # They then differ only in their gains.
            options = list({own.gain: own for own in reversed(options)}.values())
        return options

    def _enter_options(self, listed: dict[tuple[int, int, int], list[Option]]) -> None:
        compiled = self._compiled
        shape = *self.gains.shape, 2, max([1, *map(len, listed.values())])
        self.options = np.zeros(shape, np.int32)
        self.option_gains = np.full(shape, -np.inf)
        places: dict[tuple[int, Value], int] = {(0, None): 0}
        for key, options in listed.items():
            feature = compiled.stretches[key[1]].place
            for slot, (value, gain) in enumerate(options):
                self.options[*key, slot] = places.setdefault((feature, value), len(places))
                self.option_gains[*key, slot] = gain * compiled.scale
        self.targets = list(places)
        numbers = [value if isinstance(value, Fraction) else ZERO for _, value in self.targets]
        self.target_numbers = np.array([*map(float, numbers)])
        self.target_is_whole = np.array(
            [own.denominator == 1 and abs(own) < 2**50 for own in numbers]
        )

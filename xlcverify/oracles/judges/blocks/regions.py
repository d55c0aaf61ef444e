"""A block's domain as *regions*: one *patch* of each feature, such that no exclusion cuts through any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

from xlcverify.oracles.judges.blocks.gradients import Gradient, joint_gradient, own_gradient
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.joints import Joint, Known, Test, UndefinedError, known_of
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import exact_sum

_ENDLESS = Budget()
_MOST_KEPT = 4096


@dataclass(frozen=True, eq=False)
class Patch:
    """One value, or all the ordinary numbers in a closed interval that holds no code.

    ``worst`` is where in it the feature's own term is least for the prediction, and ``lead`` is that
    term, signed so that more favours the prediction.
    """

    worst: Value
    lead: Fraction
    numbers: Interval | None = None

    @cached_property
    def ends(self) -> tuple[Fraction, Fraction] | None:
        """If it has two that differ."""
        ends = () if self.numbers is None else self.numbers.ends()
        return (ends[0], ends[1]) if len(ends) == 2 and ends[0] < ends[1] else None

    @cached_property
    def known(self) -> Known:
        return (float(self.ends[0]), float(self.ends[1])) if self.ends else known_of(self.worst)


Region = Sequence[Patch]


def _tied_places(names: Sequence[str], ties: Sequence[set[str]]) -> list[list[int]]:
    """The connected sets of features. One that nothing ties is a set of its own."""
    leader = {name: name for name in names}

    def leader_of(name: str) -> str:
        return name if leader[name] == name else leader_of(leader[name])

    for first, *others in map(sorted, ties):
        for other in others:
            leader[leader_of(other)] = leader_of(first)
    groups: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        groups.setdefault(leader_of(name), []).append(place)
    return list(groups.values())


class Term:
    """A joint term of a block, which reads the features ``at`` some places in it. Regions share most answers."""

    def __init__(self, joint: Joint, names: Sequence[str], sign: int) -> None:
        self._joint, self._sign = joint, sign
        self.columns = sorted({leaf.column for leaf in joint.formula.leaves()})
        self._at = [names.index(column) for column in self.columns]
        self._floors = lru_cache(_MOST_KEPT)(self._floor)
        self._gradients = lru_cache(_MOST_KEPT)(self._gradient)

    def _floor(self, *known: Known) -> Fraction:
        terms = self._joint.extremes(dict(zip(self.columns, known, strict=True)))
        return min(terms) if self._sign > 0 else -max(terms)

    def _gradient(self, *known: Known) -> Gradient | None:
        return joint_gradient(self._joint, dict(zip(self.columns, known, strict=True)), self._sign)

    def floor(self, region: Region) -> Fraction:
        return self._floors(*[region[at].known for at in self._at])

    def gradient(self, region: Region) -> Gradient | None:
        return self._gradients(*[region[at].known for at in self._at])


class Block:
    """Some features of a binary model, with every joint term and exclusion that names one of them."""

    def __init__(
        self, model: Model, places: Sequence[int], exclusions: Sequence[Sequence[Test]], sign: int
    ) -> None:
        self.places, self.sign = places, sign
        self.features = [model.features[place] for place in places]
        self._names = names = [feature.name for feature in self.features]
        joints = [j for j in model.scores[0].joints if next(j.formula.leaves()).column in names]
        self.terms = [Term(joint, names, sign) for joint in joints]
        self._exclusions = [tests for tests in exclusions if tests[0].column in names]
        self.is_plain = not joints and not self._exclusions
        leaves = (leaf for joint in joints for leaf in joint.formula.leaves())
        self.in_formulas = sorted(
            {names.index(leaf.column) for leaf in leaves if leaf.kind == "column"}
        )
        self._patches: dict[int, list[Patch]] = {}
        self.own_gradient = lru_cache(_MOST_KEPT)(own_gradient)

    def single(self, at: int, value: Value) -> Patch:
        return Patch(value, self.sign * self.features[at].term(value))

    def between(self, at: int, numbers: Interval) -> Patch | None:
        """None if the feature has no value there. Its term is monotone between its candidates."""
        feature, rule = self.features[at], Rule(interval=numbers)
        values = filter(rule.allows, feature.candidates_under(rule, _ENDLESS))
        patches = [self.single(at, value) for value in values]
        worst = min(patches, key=lambda patch: patch.lead, default=None)
        return None if worst is None else Patch(worst.worst, worst.lead, numbers)

    def _number_patches(self, at: int, feature: Numeric) -> Iterator[Patch | None]:
        """A patch ends at each code, before each lower end of a test, and at each upper end."""
        grid, lasts = feature.grid, set(feature.special)
        firsts = set(feature.special)
        for tests in self._exclusions:
            for interval in (t.interval for t in tests if t.column == feature.name and t.interval):
                firsts.update([] if interval.lower is None else [interval.lower])
                lasts.update([] if interval.upper is None else [interval.upper])
        lasts.update(grid.first_from(first, DOWN, strictly=True) for first in firsts)
        lowest, highest = feature.bounds() or (None, None)
        for before, last in pairwise([None, *sorted(lasts), None]):
            first = None if before is None else grid.first_from(before, UP, strictly=True)
            if not feature.is_code(last):
                lower = max((end for end in (first, lowest) if end is not None), default=None)
                upper = min((end for end in (last, highest) if end is not None), default=None)
                if lower is None or upper is None or lower <= upper:
                    yield self.between(at, Interval(lower, upper))

    def patches(self, at: int) -> list[Patch]:
        """They cover the feature's domain."""
        if at not in self._patches:
            feature = self.features[at]
            singles: list[Value] = list(feature.candidates())
            found: list[Patch] = []
            if isinstance(feature, Numeric):
                found = [patch for patch in self._number_patches(at, feature) if patch is not None]
                singles = [*feature.special, *([] if feature.missing is None else [None])]
            self._patches[at] = found + [self.single(at, value) for value in singles]
        return self._patches[at]

    def _passes(self, test: Test, region: Region) -> bool:
        at = self._names.index(test.column)
        return test.passes(region[at].worst, is_code=_is_code(self.features[at], region[at].worst))

    def is_excluded(self, region: Region) -> bool:
        return any(all(self._passes(test, region) for test in tests) for tests in self._exclusions)

    def floor(self, region: Region) -> Fraction | None:
        """No point of the region has a lower lead. None if it is shown to have no point.

        Unless a patch is ``wide``, this is the lead at its patches' worst values.
        """
        if self.is_excluded(region):
            return None
        try:
            floors = [term.floor(region) for term in self.terms]
        except UndefinedError:
            return None
        return exact_sum([*floors, *(patch.lead for patch in region)])

    def wide(self, region: Region) -> list[int]:
        """The patches that a formula reads and that have several values. With none, the floor is exact."""
        return [at for at in self.in_formulas if region[at].ends]

    def share(self, region: Region, at: int) -> Fraction:
        """Of a wide patch, in its feature's bounds."""
        ends, bounds = region[at].ends, self.features[at].bounds()
        assert ends is not None and bounds is not None
        return (ends[1] - ends[0]) / (bounds[1] - bounds[0])

    def halves(self, at: int, patch: Patch) -> list[Patch]:
        """They cover it. The cut is at a number of few figures, since ends become witnesses."""
        feature = self.features[at]
        assert isinstance(feature, Numeric) and patch.numbers is not None
        (lower, upper), grid = patch.numbers.ends(), feature.grid
        unit = Fraction(1)
        while 4 * unit > upper - lower:
            unit /= 10
        while 40 * unit <= upper - lower:
            unit *= 10
        cut = grid.first_from(
            grid.rounded(round((lower + upper) / 2 / unit) * unit), DOWN, strictly=False
        )
        parts = Interval(lower, cut), Interval(cut, upper)
        if not lower < cut < upper:
            parts = (
                Interval(lower, lower),
                Interval(grid.first_from(lower, UP, strictly=True), upper),
            )
        return [half for part in parts if (half := self.between(at, part)) is not None]


def _is_code(feature: Feature, value: Value) -> bool:
    return isinstance(feature, Numeric) and feature.is_code(value)


def blocks_in(model: Model, exclusions: Sequence[Sequence[Test]], sign: int) -> list[Block]:
    ties = [{leaf.column for leaf in joint.formula.leaves()} for joint in model.scores[0].joints]
    ties += [{test.column for test in tests} for tests in exclusions]
    return [Block(model, places, exclusions, sign) for places in _tied_places(model.names, ties)]

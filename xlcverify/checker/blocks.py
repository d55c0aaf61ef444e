"""The worst case of features that joint terms and exclusions tie together into a *block*.

A feature's domain is cut into *parts*: single values, and stretches of numbers that hold no special code
and no end of an exclusion. So an exclusion holds either everywhere or nowhere in a *box*, which is one part
of each feature. No point of a box has a lower lead than the box's *floor*, the sum of each term's least
value there. If no formula reads a stretch, the floor is attained. Otherwise the box is halved, until a
point is found that is low enough, or every floor is too high.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.arithmetic import BOTTOM, TOP, End
from xlcverify.checker.features import CategoricalFeature, Feature, NumericFeature, Piece, Value
from xlcverify.checker.findings import UNCONFIRMED, Record, need
from xlcverify.checker.joint_formulas import (
    JointTerm,
    NoValue,
    Operand,
    columns_read_by,
    operand_of,
)

MOST_BOXES = 400_000
UNLISTED_LABEL = "\0unlisted"

Exclusion = Mapping[str, Record]  # By feature: `listed` and `negated`, or else `lower` and `upper`.


class Part(NamedTuple):
    """`value` is where the feature's own lead is `least`. A stretch has `ends`, which are values."""

    value: Value
    least: Fraction
    ends: tuple[Fraction, Fraction] | None = None

    def operand(self) -> Operand:
        return (
            operand_of(self.value)
            if self.ends is None
            else (float(self.ends[0]), float(self.ends[1]))
        )


Region = Mapping[str, Part]


def passes(test: Record, feature: Feature, value: Value) -> bool:
    if "listed" in test:
        return bool((value in test["listed"]) != test["negated"])
    number = feature.ordinary(value) if isinstance(feature, NumericFeature) else None
    lower, upper = test["lower"], test["upper"]
    return (
        number is not None
        and (lower is None or lower <= number)
        and (upper is None or number <= upper)
    )


def is_met(
    exclusion: Exclusion, features: Mapping[str, Feature], values: Mapping[str, Value]
) -> bool:
    return all(passes(test, features[name], values[name]) for name, test in exclusion.items())


def finite_ends(piece: Piece) -> list[Fraction]:
    """Only a bin can lack one. Its term is constant, and no formula reads it, so any of its values will do."""
    ends = [end.at for end in (piece.lower, piece.upper) if isinstance(end.at, Fraction)]
    return ends or [Fraction(0)]


class Block:
    """A *lead* is a feature's term times `sign`. The joint terms are leads already."""

    def __init__(
        self,
        features: Mapping[str, Feature],
        joints: Sequence[JointTerm],
        exclusions: Sequence[Exclusion],
        sign: int,
    ) -> None:
        self.features = features
        self.joints = joints
        self.exclusions = exclusions
        self.sign = sign
        leaves = (leaf for joint in joints for leaf in columns_read_by(joint.formula))
        self.numbers_read = sorted({leaf["column"] for leaf in leaves if "is" not in leaf})

    def single(self, name: str, value: Value) -> Part:
        return Part(value, self.sign * self.features[name].term(value))

    def stretch(self, name: str, lower: End, upper: End) -> list[Part]:
        """The feature's ordinary values between two ends, as one part, or as none if there are none."""
        feature = self.features[name]
        assert isinstance(feature, NumericFeature)
        cut = (piece.cut_to(lower, upper) for piece in feature.pieces)
        narrowed = (feature.narrowed(piece) for piece in cut if piece.lower <= piece.upper)
        ends = [
            (piece, end)
            for piece in narrowed
            if piece.lower <= piece.upper
            for end in finite_ends(piece)
        ]
        if not ends:
            return []
        leads = [(self.sign * piece.term_at(end), end) for piece, end in ends]
        least, value = min(leads)
        return [Part(value, least, (ends[0][1], ends[-1][1]))]

    def parts(self, name: str) -> list[Part]:
        feature = self.features[name]
        missing: list[Value] = [] if feature.missing is None else [None]
        if isinstance(feature, CategoricalFeature):
            unlisted = [] if feature.other is None else [UNLISTED_LABEL]
            return [self.single(name, value) for value in (*feature.terms, *unlisted, *missing)]
        assert isinstance(feature, NumericFeature)
        found = [self.single(name, value) for value in (*feature.codes, *missing)]
        # Each cut ends a stretch.
        cuts = {End(code, side) for code in feature.codes for side in (-1, 0)}
        for test in (
            own[name] for own in self.exclusions if name in own and "listed" not in own[name]
        ):
            cuts |= {
                End(test[key], side)
                for key, side in (("lower", -1), ("upper", 0))
                if test[key] is not None
            }
        ascending = sorted(cuts)
        starts = [BOTTOM, *(End(cut.at, cut.side + 1) for cut in ascending)]
        for lower, upper in zip(starts, [*ascending, TOP]):
            found += self.stretch(name, lower, upper)
        return found

    def floor(self, box: Region) -> Fraction | None:
        """None if the box has no point of the domain."""
        values = {name: part.value for name, part in box.items()}
        if any(is_met(exclusion, self.features, values) for exclusion in self.exclusions):
            return None
        total = sum((part.least for part in box.values()), Fraction(0))
        if not self.joints:
            return total
        columns = {name: part.operand() for name, part in box.items()}
        try:
            return sum((joint.least(columns) for joint in self.joints), total)
        except NoValue:
            return None

    def halves(self, box: Region) -> list[Region]:
        """Across the stretch that is widest for its feature, among those that a formula reads."""
        widths = []
        for name in self.numbers_read:
            feature, ends = self.features[name], box[name].ends
            if ends is not None and ends[0] < ends[1] and isinstance(feature, NumericFeature):
                lower, upper = (Fraction(bound) for bound in feature.bounds())
                widths.append(((ends[1] - ends[0]) / (upper - lower), name, ends))
        if not widths:
            return []
        _, name, (lower, upper) = max(widths)
        middle = (lower + upper) / 2
        parts = self.stretch(name, End(lower), End(middle)) + self.stretch(
            name, End(middle, 1), End(upper)
        )
        return [{**box, name: part} for part in parts]


class LeastLead:
    """The least lead in some boxes is at most `attained`, and at least that or the floor of an open box."""

    def __init__(self, block: Block, boxes: Iterable[Region], attained: Fraction) -> None:
        self.block = block
        self.attained = attained
        self.open: list[tuple[Fraction, int, Region]] = []
        self.opened = 0
        for box in boxes:
            self.add(box)

    def add(self, box: Region) -> None:
        floor = self.block.floor(box)
        if floor is None or floor >= self.attained:
            return
        at_a_point = self.block.floor(
            {name: part._replace(ends=None) for name, part in box.items()}
        )
        if at_a_point is not None:
            self.attained = min(self.attained, at_a_point)
        if floor < self.attained:
            self.opened += 1
            need(
                self.opened < MOST_BOXES, "a block's worst case is too hard to settle", UNCONFIRMED
            )
            heapq.heappush(self.open, (floor, self.opened, box))

    def floor(self) -> Fraction:
        return min(self.attained, self.open[0][0]) if self.open else self.attained

    def narrow(self) -> None:
        """An open box's floor is not attained at its point, so it has a stretch to halve."""
        halves = self.block.halves(heapq.heappop(self.open)[2])
        need(halves, "a block's worst case is too hard to settle", UNCONFIRMED)
        for half in halves:
            self.add(half)


def can_go_below(leads: Sequence[LeastLead], level: Fraction, *, or_equal: bool) -> bool:
    """Whether some points of the blocks have leads that sum to less than the level."""
    while True:
        attained = sum(lead.attained for lead in leads)
        if attained < level or (or_equal and attained == level):
            return True
        floor = sum(lead.floor() for lead in leads)
        if floor > level or (floor == level and not or_equal):
            return False
        max(leads, key=lambda lead: lead.attained - lead.floor()).narrow()

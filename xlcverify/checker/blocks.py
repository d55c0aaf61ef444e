"""The worst case of features that joint terms and exclusions tie together into a *block*.

A feature's domain is cut into *parts*: single values, and stretches of numbers that hold no special code
and no end of an exclusion. So an exclusion holds either everywhere or nowhere in a *box*, which is one part
of each feature. No point of a box has a lower lead than the box's *floor*, the sum of each term's least
value there. If no formula reads a stretch, the floor is attained. Otherwise the box is halved, until a
point is found that is low enough, or every floor is too high.

Where terms pull opposite ways, their slopes give a higher floor. Put a stretch at the end towards which
the lead mostly falls: no point of the box is lower than some point of that *face* by more than the stretch's
length times the slopes' reach the other way, and the rounding.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from xlcverify.checker.arithmetic import BOTTOM, TOP, End
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.features import CategoricalFeature, Feature, NumericFeature, Piece, Value
from xlcverify.checker.findings import Record
from xlcverify.checker.joint_formulas import (
    JointTerm,
    NoValue,
    Operand,
    columns_read_by,
    operand_of,
)
from xlcverify.checker.slopes import (
    ROUNDING,
    Between,
    Slopes,
    between,
    joint_slopes,
    own_slopes,
    sum_of_slopes,
)

MOST_BOXES = 400_000
MOST_REMEMBERED_TERMS = 65_536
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


class Face(NamedTuple):
    """`unsure` are the stretches whose slopes were not shown to have one sign."""

    box: Region
    loss: Fraction
    unsure: Collection[str]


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
        self.columns = [
            sorted({leaf["column"] for leaf in columns_read_by(joint.formula)}) for joint in joints
        ]
        # Boxes share most of their parts.
        self.joint_least = lru_cache(MOST_REMEMBERED_TERMS)(partial(self.of_joint, JointTerm.least))
        self.joint_slopes = lru_cache(MOST_REMEMBERED_TERMS)(partial(self.of_joint, joint_slopes))
        self.own_slopes = lru_cache(MOST_REMEMBERED_TERMS)(own_slopes)

    def of_joint(self, function: Callable[..., Any], place: int, *operands: Operand) -> Any:
        return function(self.joints[place], dict(zip(self.columns[place], operands)))

    def operands(self, box: Region) -> Iterator[list[Operand]]:
        """For each joint term."""
        by_name = {name: part.operand() for name, part in box.items()}
        return ([by_name[name] for name in columns] for columns in self.columns)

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
        try:
            leads = [self.joint_least(place, *own) for place, own in enumerate(self.operands(box))]
        except NoValue:
            return None
        return Fraction(sum(leads, total))

    def stretches_read(self, box: Region) -> dict[str, Between]:
        """The ends of those that a formula reads, and that have several values."""
        ends = {name: box[name].ends for name in self.numbers_read}
        return {name: own for name, own in ends.items() if own and own[0] < own[1]}

    def slopes(self, box: Region) -> Slopes:
        """Of the lead, in the stretches for which every term has some. Empty if there are none."""
        parts, smooth = [], set()
        for name, ends in self.stretches_read(box).items():
            feature = self.features[name]
            assert isinstance(feature, NumericFeature)
            if (own := self.own_slopes(feature, ends, self.sign)) is not None:
                parts.append(own)
                smooth.add(name)
        for place, operands in enumerate(self.operands(box)):
            if smooth.isdisjoint(self.columns[place]):
                continue
            if (own := self.joint_slopes(place, *operands)) is None:
                smooth.difference_update(self.columns[place])
            else:
                parts.append(own)
        total = {ROUNDING: between(0), **sum_of_slopes(parts)}
        return {name: total[name] for name in (*sorted(smooth), ROUNDING)} if smooth else {}

    def lowest_face(self, box: Region) -> Face:
        """Stretches whose slopes have one sign go first, since that narrows the others' slopes."""
        parts, loss, unsure = dict(box), Fraction(0), set(self.stretches_read(box))
        while slopes := self.slopes(parts):
            stretches = {n: ends for n, ends in self.stretches_read(parts).items() if n in slopes}
            reaches = {name: min(-slopes[name][0], slopes[name][1]) for name in stretches}
            doubts = {name: max(reach, Fraction(0)) for name, reach in reaches.items()}
            sure = [name for name, doubt in doubts.items() if not doubt]
            loss += max(map(abs, slopes[ROUNDING]))
            for name in sure or doubts:
                lower, upper = stretches[name]
                parts[name] = self.single(name, lower if sum(slopes[name]) >= 0 else upper)
                loss += doubts[name] * (upper - lower)
            unsure.difference_update(sure)
        return Face(parts, loss, unsure)

    def halves(self, box: Region, among: Collection[str]) -> list[Region]:
        """Across the one of these stretches that is widest for its feature, or of all if none is named."""
        widths = []
        for name, ends in self.stretches_read(box).items():
            feature = self.features[name]
            if isinstance(feature, NumericFeature) and (name in among or not among):
                lower, upper = (Fraction(bound) for bound in feature.bounds())
                widths.append(((ends[1] - ends[0]) / (upper - lower), name, ends))
        _, name, (lower, upper) = max(widths)
        middle = (lower + upper) / 2
        below = self.stretch(name, End(lower), End(middle))
        above = self.stretch(name, End(middle, 1), End(upper))
        return [{**box, name: part} for part in below + above]


class OpenRegion(NamedTuple):
    """`unsure` is None until its slopes have been tried."""

    floor: Fraction
    turn: int
    box: Region
    unsure: Collection[str] | None


class LeastLead:
    """The least lead in some boxes is at most `attained`, and at least that or the floor of an open box."""

    def __init__(self, block: Block, boxes: Iterable[Region], attained: Fraction) -> None:
        self.block = block
        self.attained = attained
        self.open: list[OpenRegion] = []
        self.opened = 0
        for box in boxes:
            self.add(box)

    def keep_open(self, floor: Fraction, box: Region, unsure: Collection[str] | None) -> None:
        if floor < self.attained:
            self.opened += 1
            need_within_limit(self.opened, MOST_BOXES, "a block's worst case is too hard to settle")
            heapq.heappush(self.open, OpenRegion(floor, self.opened, box, unsure))

    def add(self, box: Region, inherited: Fraction | None = None) -> None:
        """`inherited` is the floor of a box that holds it."""
        floor = self.block.floor(box)
        if floor is None:
            return
        if self.block.stretches_read(box):
            self.keep_open(floor if inherited is None else max(floor, inherited), box, None)
        else:
            self.attained = min(self.attained, floor)

    def floor(self) -> Fraction:
        return min(self.attained, self.open[0].floor) if self.open else self.attained

    def narrow(self) -> None:
        """The lowest box gets the floor that its slopes give, or if it has that, is halved."""
        floor, _, box, unsure = heapq.heappop(self.open)
        if unsure is not None:
            for half in self.block.halves(box, unsure):
                self.add(half, floor)
            return
        face = self.block.lowest_face(box)
        self.add({name: part._replace(ends=None) for name, part in face.box.items()})
        on_face = self.block.floor(face.box)
        self.keep_open(
            floor if on_face is None else max(floor, on_face - face.loss), box, face.unsure
        )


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

"""One block's terms, and their floor in a *box*, which is one part of each of its features."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache, partial

from xlcverify.engine.blocks.parts import Part, parts_of, single, width_of
from xlcverify.engine.blocks.slopes import OwnSlope, Slopes, joint_slopes, own_slope
from xlcverify.model.blocks.formulas import Column, NoValueError, Operand, leaves_of, names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.blocks.partition import Block
from xlcverify.model.classifier import Model, Value
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.support.numbers import exact_sum

_REMEMBERED = 4096

Box = Sequence[Part]


class JointLead:
    """A joint term, which reads the features ``at`` some places of its block.

    Boxes share most of their parts, so it remembers its answers.
    """

    def __init__(self, joint: Joint, names: Sequence[str], sign: int) -> None:
        self._joint, self._sign, self._names = joint, sign, names_in(joint.formula)
        self.at = [names.index(name) for name in self._names]
        self._floors = lru_cache(_REMEMBERED)(self._floor)
        self._known_slopes = lru_cache(_REMEMBERED)(self._slopes)

    def _floor(self, *operands: Operand) -> Fraction:
        term = self._joint.extreme(dict(zip(self._names, operands, strict=True)), self._sign)
        return term if self._sign > 0 else -term

    def _slopes(self, *operands: Operand) -> Slopes | None:
        return joint_slopes(self._joint, dict(zip(self._names, operands, strict=True)), self._sign)

    def floor(self, box: Box) -> Fraction:
        return self._floors(*[box[at].operand for at in self.at])

    def slopes(self, box: Box) -> Slopes | None:
        return self._known_slopes(*[box[at].operand for at in self.at])


class Terms:
    """A block's own and joint terms in a binary model, signed so that more favours the prediction."""

    def __init__(self, model: Model, block: Block, sign: int) -> None:
        self.places, self.sign = block.features, sign
        self.features = [model.features[place] for place in block.features]
        self.names = [feature.name for feature in self.features]
        joints = [model.scores[0].joints[place] for place in block.joints]
        self.joints = [JointLead(joint, self.names, sign) for joint in joints]
        self._exclusions = [
            [(self.names.index(test.name), test) for test in model.exclusions[place]]
            for place in block.exclusions
        ]
        leaves = (leaf for joint in joints for leaf in leaves_of(joint.formula))
        computed = {leaf.name for leaf in leaves if isinstance(leaf, Column)}
        self.variables = [at for at, name in enumerate(self.names) if name in computed]
        self.own_slopes: dict[int, Callable[[Interval], OwnSlope | None]] = {
            at: lru_cache(_REMEMBERED)(partial(own_slope, feature, sign=sign))
            for at, feature in enumerate(self.features)
            if isinstance(feature, Numeric)
        }

    @cached_property
    def domains(self) -> list[list[Part]]:
        tests = [test for own in self._exclusions for _, test in own]
        return [
            parts_of(feature, [test for test in tests if test.name == feature.name], self.sign)
            for feature in self.features
        ]

    def point(self, values: Sequence[Value]) -> Box:
        return [single(*pair, self.sign) for pair in zip(self.features, values, strict=True)]

    def is_excluded(self, box: Box) -> bool:
        return any(
            all(test.holds(self.features[at], box[at].value) for at, test in tests)
            for tests in self._exclusions
        )

    def floor(self, box: Box) -> Fraction | None:
        """None if a formula has no value in the box. Exclusions are not looked at."""
        try:
            return exact_sum([*(part.lead for part in box), *(j.floor(box) for j in self.joints)])
        except NoValueError:
            return None

    def lead_at(self, box: Box) -> Fraction | None:
        """Of a box of single values. None if that point is outside the domain."""
        return None if self.is_excluded(box) else self.floor(box)

    def leads_of_one(self, point: Box, at: int, parts: Sequence[Part]) -> Iterator[Fraction]:
        """Of the terms that read one feature, as it takes each of these parts that leaves a possible point."""
        joints, moved = [joint for joint in self.joints if at in joint.at], list(point)
        for part in parts:
            moved[at] = part
            if not (self._exclusions and self.is_excluded(moved)):
                with suppress(NoValueError):
                    yield sum((joint.floor(moved) for joint in joints), part.lead)

    def open_variables(self, box: Box) -> list[int]:
        """The places of the parts that a formula reads and that have several values."""
        return [at for at in self.variables if box[at].width]

    def share(self, box: Box, at: int) -> float:
        """A part's width, as a share of its feature's."""
        return box[at].width / self._widths[at]

    @cached_property
    def _widths(self) -> dict[int, float]:
        features = ((at, self.features[at]) for at in self.variables)
        return {at: width_of(f.bounds) for at, f in features if isinstance(f, Numeric)}

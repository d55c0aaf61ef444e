"""A case's inequalities, taken apart into groups."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeVar

from xlcverify.claims.case_splits import Variable
from xlcverify.engine.properties.boxes import Box, Point
from xlcverify.engine.properties.cases import Case, Inequality
from xlcverify.engine.properties.cells import Cell
from xlcverify.engine.properties.groups import Group, Signs, Vector, added, times
from xlcverify.engine.properties.joints import Joints, identity_of
from xlcverify.engine.properties.sides import Lead, Side
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.terms import RisingTerms, Terms
from xlcverify.engine.properties.trees import Fork, Nodes, TreeReader, Trees
from xlcverify.model.blocks.formulas import names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import Binned
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled

_K = TypeVar("_K")


class Vertex(NamedTuple):
    """The inequalities' sums when each group is at its best for some weights, and the values chosen."""

    sums: Vector
    values: dict[Variable, tuple[Cell, Value]]


@dataclass(frozen=True, eq=False)
class System:
    space: Space
    case: Case
    constants: Vector
    groups: Sequence[Group]

    def demanding(self, margins: Iterable[Fraction]) -> "System":
        """Each sum must be higher by its margin."""
        lowered = (own - margin for own, margin in zip(self.constants, margins, strict=True))
        return replace(self, constants=tuple(lowered))

    @property
    def bands(self) -> Vector:
        return tuple(inequality.band for inequality in self.case.inequalities)

    def best(self, weights: Vector, box: Box) -> Vertex:
        choices = [group.best(weights, box) for group in self.groups]
        values = {v: chosen for choice in choices for v, chosen in choice.values.items()}
        return Vertex(added([self.constants, *(choice.vector for choice in choices)]), values)

    def at(self, point: Point) -> Vector:
        return added([self.constants, *(group.at(point) for group in self.groups)])

    def is_met_by(self, sums: Vector) -> bool:
        pairs = zip(self.case.inequalities, sums, strict=True)
        return all(own.holds_at(total) for own, total in pairs)

    def predicts(self, sums: Vector) -> bool:
        """Whether they meet all the inequalities but the last, so that point 0 has the case's winner."""
        return all(map(Inequality.holds_at, self.case.inequalities[:-1], sums))


def _is_zero(term: Feature) -> bool:
    """Beside trees, a feature's many bins only say what its domain is."""
    return isinstance(term, Binned) and not any(
        [*term.weights, *term.special.values(), term.missing]
    )


def _merged(items: Iterable[tuple[_K, Signs]]) -> dict[_K, Signs]:
    """What cancels in every inequality is left out."""
    merged: dict[_K, Signs] = {}
    for key, signs in items:
        merged[key] = tuple(map(int.__add__, merged[key], signs)) if key in merged else signs
    return {key: signs for key, signs in merged.items() if any(signs)}


def _by_point(merged: dict[tuple[_K, int], Signs]) -> Iterator[tuple[_K, list[Signs]]]:
    for key in dict.fromkeys(key for key, _ in merged):
        yield key, [merged[key, point] for point in (0, 1) if (key, point) in merged]


class Systems:
    """Makes the system of any case in one space."""

    def __init__(self, space: Space, budget: Budget) -> None:
        self._space, self._budget = space, budget
        self._readers = {side: TreeReader(space, side) for side in space.sides}
        self.of = cache(self._system)

    def _point_for(self, names: Iterable[str], point: int) -> int:
        return point if any(name in self._space.changed for name in names) else 0

    def _terms(self, parts: dict[tuple[Lead, int], Signs], case: Case) -> Iterator[Group]:
        space = self._space
        merged = _merged(
            ((space.variable(name, point), lead), signs)
            for (lead, point), signs in parts.items()
            for name, term in polled(lead.terms.items(), self._budget)
            if name == space.ordered or not _is_zero(term)
        )
        leads = defaultdict(list)
        for (variable, lead), signs in merged.items():
            leads[variable].append((lead, signs))
        groups = {v: Terms(v, space.columns[v.column], own, case) for v, own in leads.items()}
        if space.ordered is not None and groups:
            yield RisingTerms(*(groups.pop(Variable(space.ordered, point)) for point in (0, 1)))
        yield from groups.values()

    def _trees(self, parts: dict[tuple[Lead, int], Signs]) -> Iterator[Group]:
        found: list[tuple[tuple[Nodes, int], Signs]] = []
        for (lead, point), signs in parts.items():
            for tree in polled(lead.trees, self._budget, 16):
                nodes = self._readers[lead.side].nodes(tree)
                names = (node.column for node in nodes if isinstance(node, Fork))
                found.append(((nodes, self._point_for(names, point)), signs))
        return (Trees(self._space, *own) for own in _by_point(_merged(found)))

    def _joints(self, parts: dict[tuple[Lead, int], Signs]) -> Iterator[Group]:
        found: list[tuple[tuple[Hashable, int], Signs]] = []
        examples: dict[Hashable, tuple[Side, Joint]] = {}
        for (lead, point), signs in parts.items():
            for joint in lead.joints:
                identity = identity_of(self._space, lead.side, joint)
                examples[identity] = lead.side, joint
                found.append(((identity, self._point_for(names_in(joint.formula), point)), signs))
        for identity, by_point in _by_point(_merged(found)):
            yield Joints(self._space, *examples[identity], by_point)

    def _system(self, case: Case) -> System:
        places = range(len(case.inequalities))
        parts = _merged(
            ((lead, point), tuple(sign * (other == place) for other in places))
            for place in places
            for sign, lead, point in case.inequalities[place].parts
        )
        biases = (times(signs, lead.bias) for (lead, _), signs in parts.items())
        constants = added([tuple(-own.threshold for own in case.inequalities), *biases])
        groups = [*self._terms(parts, case), *self._trees(parts), *self._joints(parts)]
        return System(self._space, case, constants, groups)

"""Replaying case splits. The divisions cover the domain, and each box at a leaf is ruled out here.

A point that met all of a case's inequalities would meet their sum under any weights that are not
negative. So a box has no such point if the sum's ceiling there is too low.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction

from xlcverify.claims.case_splits import CaseSplits, Cut, Division, Leaf, Steps, Variable
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.joints import Joint
from xlcverify.oracles.properties.boxes import Box, Narrowing, columns_in, parts_of, variable_of
from xlcverify.oracles.properties.cells import cells_of
from xlcverify.oracles.properties.joints import greatest_joint, identity_of
from xlcverify.oracles.properties.parties import Lead, Party, UnconvincedError
from xlcverify.oracles.properties.question import Inequality, Question
from xlcverify.oracles.properties.terms import Ceiling, Weighted, greatest_fall, greatest_sum
from xlcverify.oracles.properties.trees import CellTree, Forests
from xlcverify.oracles.properties.windows import is_missed, ranges_of
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled

_ByPoint = defaultdict[int, Fraction]


class _Sum:
    """Some inequalities times their weights, added up, and with all that is alike collected."""

    def __init__(self, replay: "_Replay", weighted: Iterable[tuple[Inequality, Fraction]]) -> None:
        self._question = replay.question
        self.constant = Fraction(0)
        factors: defaultdict[tuple[Lead, int], Fraction] = defaultdict(Fraction)
        for inequality, weight in weighted:
            self.constant -= weight * inequality.threshold
            for lead, sign, point in inequality.addends if weight else ():
                factors[lead, point] += sign * weight

        terms: defaultdict[Variable, defaultdict[Lead, Fraction]] = defaultdict(
            lambda: defaultdict(Fraction)
        )
        self.trees: defaultdict[CellTree, _ByPoint] = defaultdict(lambda: defaultdict(Fraction))
        self.joints: dict[Hashable, tuple[Party, Joint, _ByPoint]] = {}
        for (lead, point), factor in factors.items():
            (score,), party = lead.model.scores, lead.party
            idle = (own.term(None) for own in score.features if own.name not in party.places)
            self.constant += factor * sum(idle, score.bias)
            for name in () if party.model.has_trees else party.places:
                terms[variable_of(self._question, name, point)][lead] += factor
            for tree in replay.forests.trees_of(lead):
                self.trees[tree][self._point_of(tree.columns, point)] += factor
            for joint in score.joints:
                identity = identity_of(party, joint, replay.columns)
                *_, by_point = self.joints.setdefault(
                    identity, (party, joint, defaultdict(Fraction))
                )
                by_point[self._point_of(columns_in(joint), point)] += factor
        self.terms: dict[Variable, Weighted] = {
            variable: [*own.items()] for variable, own in terms.items() if any(own.values())
        }

    def _point_of(self, names: Iterable[str], point: int) -> int:
        """What reads no moving column is the same at both points."""
        return point if any(name in self._question.moving for name in names) else 0


class _Replay:
    def __init__(
        self, question: Question, cuts: Mapping[str, Sequence[Cut]], budget: Budget
    ) -> None:
        self.question, self._budget = question, budget
        self.columns = {
            name: cells_of(question, name, cuts.get(name, ()))
            for name in polled(question.users, budget, 16)
        }
        whole = {
            variable_of(question, name, point): cells
            for name, cells in self.columns.items()
            for point in (0, 1)
        }
        self._narrowing = Narrowing(question, whole)
        self.forests = Forests(question, self.columns)

    def _ceiling_of_terms(self, total: _Sum, box: Box) -> Ceiling:
        ceiling, terms = Ceiling(total.constant), dict(total.terms)
        if (name := self.question.rising) is not None and Variable(name) in terms:
            before, after = Variable(name, 0), Variable(name, 1)
            leads = terms.pop(before)
            assert terms.pop(after) == [(lead, -factor) for lead, factor in leads]
            fall = greatest_fall(leads, self.columns[name], box[before], box[after], self._budget)
            ceiling = ceiling.plus(Ceiling(fall))
        for variable, leads in polled(terms.items(), self._budget):
            ceiling = ceiling.plus(greatest_sum(leads, box[variable], self._budget))
        return ceiling

    def _ceiling(self, total: _Sum, box: Box) -> Ceiling:
        most = Fraction(0)
        if total.trees:
            places = {v: sum(1 << cell.place for cell in cells) for v, cells in box.items()}
            for tree, factors in polled(total.trees.items(), self._budget, 16):
                if any(factors.values()):
                    most += self.forests.greatest(tree, factors, places)
        for party, joint, factors in total.joints.values():
            if any(factors.values()):
                most += greatest_joint(self.question, party, joint, factors, box)
        return self._ceiling_of_terms(total, box).plus(Ceiling(most))

    def _misses_window(
        self, weighted: Sequence[tuple[Inequality, Fraction]], place: int, top: Ceiling, box: Box
    ) -> bool:
        """The others are at least 0, so this one lies between 0 and the ceiling of them all."""
        inequality, weight = weighted[place]
        own = _Sum(self, [(inequality, weight)])
        if own.trees or own.joints or not weight:
            return False
        others = (pair for other, pair in enumerate(weighted) if other != place)
        lacks_top = not top.may_be_reached or any(each.is_strict and w for each, w in others)
        window = Interval(-own.constant, top.most - own.constant, inequality.is_strict, lacks_top)
        items = [
            list(ranges_of(leads, box[variable], top.most, self._budget))
            for variable, leads in own.terms.items()
        ]
        return is_missed(window, items, self._budget)

    def _is_ruled_out(self, case: Sequence[Inequality], leaf: Leaf, box: Box) -> bool:
        if (narrowed := self._narrowing.applied(box)) is None:
            return True
        if len(leaf.weights) != len(case) or min(leaf.weights) < 0:
            return False
        weighted = list(zip(case, leaf.weights, strict=True))
        top = self._ceiling(_Sum(self, weighted), narrowed)
        must_pass_zero = any(inequality.is_strict and weight for inequality, weight in weighted)
        if top.most < 0 or (top.most == 0 and (must_pass_zero or not top.may_be_reached)):
            return True
        has_window = leaf.window is not None and 0 <= leaf.window < len(case)
        return has_window and self._misses_window(weighted, leaf.window or 0, top, narrowed)

    def leaves_in(self, case: Sequence[Inequality], steps: Steps) -> int:
        boxes: list[Box] = [self._narrowing.whole]
        for step in polled(steps, self._budget, 1):
            if not boxes:
                raise UnconvincedError("the steps go on after the last box")
            box = boxes.pop()
            if isinstance(step, Division):
                boxes += reversed(parts_of(box, step))
            elif not self._is_ruled_out(case, step, box):
                raise UnconvincedError("a box is not ruled out")
        if boxes:
            raise UnconvincedError("the steps leave a box open")
        return sum(isinstance(step, Leaf) for step in steps)


def rule_out(
    question: Question, cases: Sequence[Sequence[Inequality]], splits: CaseSplits, budget: Budget
) -> int:
    """No point of the domain meets any of the cases. Returns the number of boxes that showed it."""
    if len(splits.cases) != len(cases):
        raise UnconvincedError("the steps are not those of every case")
    replay = _Replay(question, splits.cuts, budget)
    return sum(map(replay.leaves_in, cases, splits.cases))

"""Replaying the evidence that no point of the domain meets all the inequalities of a case.

The evidence divides the whole domain into boxes, and gives each some weights of 0 or more. A point
that met every inequality would make their weighted sum at least 0, and above 0 if a strict one has
weight. The sum is bounded here, part by part, and if that falls short then the box has no such point.

Failing that, the evidence may name one inequality as a window. The others add at least 0, so that one's
share lies from 0 to the bound, and the box has no such point if no sum of its terms lies there.

The evidence chooses only the divisions and the weights, and any choice of them is sound.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial

from xlcverify.checker.arithmetic import End, exact
from xlcverify.checker.boxes import QuestionSpace, VariableBox
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
    typed_or_null,
)
from xlcverify.checker.joint_bounds import JointSum, likeness_of
from xlcverify.checker.questions import Inequality, Lead, Question, Variable
from xlcverify.checker.term_bounds import NO_TERM, VariableTerm, WeightedTerm, sum_of_bounds
from xlcverify.checker.tree_bounds import TreeShape, TreeShapes, TreeSum
from xlcverify.checker.windows import can_sum_into

SIDES_OF_A_CUT = {"before": 0, "after": 1}
MOST_REMEMBERED_SUMS = 16


class WeightedSum:
    """That of a case's inequalities, in the parts that are bounded together."""

    def __init__(
        self, shapes: TreeShapes, case: Sequence[Inequality], weights: Sequence[Fraction]
    ) -> None:
        self.space = space = shapes.space
        multiples: dict[Lead, Fraction] = defaultdict(Fraction)
        for weight, inequality in zip(weights, case):
            for sign, lead in inequality.addends:
                multiples[lead] += sign * weight

        thresholds = (weight * own.threshold for weight, own in zip(weights, case))
        self.constant = -sum(thresholds, Fraction(0))
        own_terms: dict[Variable, list[WeightedTerm]] = defaultdict(list)
        trees: dict[TreeShape, TreeSum] = {}
        joints: dict[Hashable, JointSum] = {}
        for (model, point, earlier, later), multiple in multiples.items():
            terms = model.lead_terms(earlier, later)
            space.spend(len(terms.features) + len(terms.joints))
            self.constant += multiple * terms.bias
            for joint in terms.joints:  # Even with no weight, it must have a value.
                key = likeness_of(space, model, joint)
                if key not in joints:
                    joints[key] = JointSum(space, model, joint)
                joints[key].add(multiple, point, joint)
            if not multiple:
                continue
            for name, feature in terms.features.items():
                own_terms[space.question.variable(name, point)].append((multiple, model, feature))
            for share, nodes in terms.trees:
                shape, leaves = shapes.of(model, nodes)
                trees.setdefault(shape, TreeSum(shape)).add(multiple * share, point, leaves)

        self.terms = {
            variable: VariableTerm(space, variable[0], terms)
            for variable, terms in own_terms.items()
            if not cancel_out(terms)
        }
        self.joints = list(joints.values())
        self.trees = [tree for tree in trees.values() if not tree.is_zero]

    def greatest(self, box: VariableBox) -> End | None:
        """None if the box turns out to have no points."""
        self.space.spend(2 * (len(self.terms) + len(self.joints) + len(self.trees)))
        bounds = [End(self.constant)]
        groups: list[JointSum | TreeSum] = [*self.joints, *self.trees]
        for group in groups:
            greatest = group.greatest(box)
            if greatest is None:
                return None
            bounds.append(End(greatest))
        for (name, point), term in self.terms.items():
            if name != self.space.question.rising:
                bounds.append(term.greatest(box[name, point]))
            elif point == 0:  # At point 1 the term is this one's negative.
                bounds.append(term.greatest_fall(box[name, 0], box[name, 1]))
        return sum_of_bounds(bounds)

    def can_lie_between(self, box: VariableBox, lower: End, upper: End) -> bool:
        """True says nothing."""
        if self.trees or not all(joint.is_zero for joint in self.joints):
            return True
        terms = [(term, box[variable]) for variable, term in self.terms.items()]
        lower, upper = (End(end.at - self.constant, end.side) for end in (lower, upper))
        return can_sum_into(self.space, terms, lower, upper)


def cancel_out(terms: Sequence[WeightedTerm]) -> bool:
    is_one_term = len({feature for _, _, feature in terms}) == 1
    return is_one_term and not sum(multiple for multiple, _, _ in terms)


def cut_in(spec: Json) -> End:
    """As the place where the numbers above it start."""
    only_keys(typed(spec, dict), SIDES_OF_A_CUT, UNCONFIRMED)
    need(len(spec) == 1, "a cut is not valid", MALFORMED)
    ((side, number),) = spec.items()
    return End(exact(number), SIDES_OF_A_CUT[side])


class CaseReplay:
    def __init__(self, shapes: TreeShapes, case: Sequence[Inequality]) -> None:
        self.space = shapes.space
        self.case = case
        self.sum_with = lru_cache(MOST_REMEMBERED_SUMS)(partial(WeightedSum, shapes, case))

    def weights_in(self, leaf: Record) -> tuple[Fraction, ...]:
        weights = tuple(map(exact, typed(leaf["weights"], list))) or (Fraction(0),) * len(self.case)
        need(len(weights) == len(self.case), "a leaf has not one weight for each inequality")
        need(min(weights) >= 0, "a leaf has a negative weight")
        return weights

    def is_ruled_out(self, box: VariableBox, leaf: Record) -> bool:
        only_keys(leaf, {"weights", "window"}, UNCONFIRMED)
        weights = self.weights_in(leaf)
        window = typed_or_null(leaf.get("window"), int)
        need(window is None or 0 <= window < len(weights), "a window is of no inequality")
        box = self.space.within_links(box)
        if self.space.is_empty(box):
            return True
        bound = self.sum_with(weights).greatest(box)
        strict = {place for place, own in enumerate(self.case) if own.is_strict and weights[place]}
        if bound is None or bound < NO_TERM or (strict and bound == NO_TERM):
            return True
        if window is None:
            return False
        lower = End(Fraction(0), 1 if window in strict else 0)
        upper = End(bound.at, -1 if strict - {window} else bound.side)
        alone = tuple(weight * (place == window) for place, weight in enumerate(weights))
        return not self.sum_with(alone).can_lie_between(box, lower, upper)

    def parts_of(self, box: VariableBox, step: Record) -> tuple[VariableBox, VariableBox]:
        only_keys(step, {"column", "point", "below", "among"}, UNCONFIRMED)
        variable = typed(step["column"], str), typed(step["point"], int)
        need(variable in box, "a division is of no variable")
        cut = cut_in(step["below"]) if "below" in step else None
        among = {typed_or_null(cell, str) for cell in typed(step.get("among", []), list)}
        return self.space.divided(box, variable, cut, among)

    def replay(self, steps: Sequence[Record], place: str) -> None:
        waiting: list[VariableBox] = [self.space.whole]
        for number, step in enumerate(steps, 1):
            need(waiting, f"{place} has steps left over")
            box = waiting.pop()
            if "column" in step:
                waiting += reversed(self.parts_of(box, step))
            else:
                need(self.is_ruled_out(box, step), f"{place}, step {number}: it does not convince")
        need(not waiting, f"{place} leaves a part of the domain out")


def replay_case_splits(question: Question, cuts: Mapping[str, Json], cases: Json) -> QuestionSpace:
    """If it returns, the property holds all through the space."""
    need(all(map(question.users_of, cuts)), "cuts: a column is unknown")
    ends = {name: [cut_in(cut) for cut in typed(own, list)] for name, own in cuts.items()}
    space = QuestionSpace(question, ends)
    shapes = TreeShapes(space)
    needed = list(question.cases())
    need(len(typed(cases, list)) == len(needed), f"cases: there should be {len(needed)}")
    for number, (case, steps) in enumerate(zip(needed, cases), 1):
        CaseReplay(shapes, case).replay(typed_list(steps, dict), f"case {number}")
    return space

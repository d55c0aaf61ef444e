"""A graph of several columns as a formula, operation by operation.

A formula has no branches but a minimum, a maximum and a filled gap. A choice by categories is a sum of
its branches, each times 1 or 0. Any other ``select`` must take one branch over the whole box, as that of a
division does when the divisor is never 0. It leaves a guard.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from xlcverify.importers.formulas.graph import INFINITY, NAN, ONE, ZERO, Node, X, nodes_of
from xlcverify.importers.formulas.rounding import Spread
from xlcverify.importers.joints.branches import is_exact, kink_of, position_among
from xlcverify.importers.joints.columns import Columns, looked_up
from xlcverify.importers.joints.evaluation import evaluated
from xlcverify.importers.joints.gaps import needed, unfilled
from xlcverify.importers.joints.ranges import Box, Guard, Ranges
from xlcverify.importers.joints.refusals import ADD_BEFORE
from xlcverify.importers.scikit_learn.outputs import sources_in
from xlcverify.model.blocks.formulas import Call, Column, Formula, names_in
from xlcverify.model.blocks.wording import formula_text
from xlcverify.support.text import quoted

_KEEP_AWAY = "keep it away from 0 with a clip or an added constant, and fit again"


class NoJointError(Exception):
    def __init__(self, why: str, mend: str = ADD_BEFORE) -> None:
        super().__init__(why)
        self.why, self.mend = why, mend


class BranchError(NoJointError):
    """The ``subject`` of a select leads to several branches."""

    def __init__(self, subject: Node, formula: Formula) -> None:
        super().__init__(
            f"it branches on {formula_text(formula)} and then computes with more than that, "
            "which no formula can hold"
        )
        self.subject = subject


class _Scope(NamedTuple):
    """Within a leaf's own graph, the ``variable`` is its column, and is not missing."""

    variable: Column | None = None


def _as_missing_as(subject: Formula, constant: float) -> Formula:
    nothing = Call("*", (0.0, subject))
    return Call("+", (nothing, constant)) if constant else nothing


def guard_of(formula: Formula, knots: Sequence[float], first: int, last: int) -> Guard:
    """That the formula stays between these positions among the knots."""
    low, high = -math.inf, math.inf
    if first > 0:
        knot = knots[(first - 1) // 2]
        low = knot if first % 2 else math.nextafter(knot, math.inf)
    if last < 2 * len(knots):
        knot = knots[last // 2]
        high = knot if last % 2 else math.nextafter(knot, -math.inf)
    return Guard(formula, low, high)


class Translator:
    """The formulas hold only without a missing value in the columns that are ``never_missing``, and without
    an unseen category in those that are ``never_other``.
    """

    def __init__(self, columns: Columns, box: Box, ranges: Ranges, *, unseen: bool) -> None:
        self._columns, self.box, self.ranges, self._unseen = columns, box, ranges, unseen
        self.with_gaps = {term.name for term in columns.terms.values() if term.absent}
        self._done: dict[tuple[Node, _Scope], Formula] = {}
        self.guards: list[Guard] = []
        self.never_missing: set[str] = set()
        self.never_other: set[str] = set()

    def formula(self, node: Node, scope: _Scope = _Scope()) -> Formula:  # noqa: B008
        if (node, scope) not in self._done:
            self._done[node, scope] = self._translated(node, scope)
        return self._done[node, scope]

    def _translated(self, node: Node, scope: _Scope) -> Formula:
        if node is X and scope.variable is not None:
            return scope.variable
        if node.is_number:
            return float(node.detail)
        if node.operator in ("nan", "infinity", "unknown", "level"):
            raise NoJointError("it has no finite value somewhere between its columns' bounds")
        if (source := self._category_that_gives(node)) is not None:
            return self._of_category(node, source)
        if node.operator == "leaf":
            return self._of_number(node)
        if node.operator == "select":
            return self._of_select(node, scope)
        return self._of_operation(node, scope)

    def _category_that_gives(self, node: Node) -> int | None:
        """The categorical column in which the node's value can be looked up."""
        sources = sources_in(node)
        is_of_category = len(sources) == 1 and self._columns.terms[sources[0]].is_categorical
        if is_of_category and (node.operator == "leaf" or is_exact(node)):
            return sources[0]
        return None

    def _of_operation(self, node: Node, scope: _Scope) -> Formula:
        if node.operator in ("opaque", "probit", "polynomial", "is"):
            raise NoJointError(
                "one of its columns goes through a function that no formula can hold"
            )
        first = node.operands[0]
        if node.operator == "log" and first.operator == "+" and first.operands[1] is ONE:
            return Call("log1p", (self.formula(first.operands[0], scope),))
        operands = tuple(self.formula(operand, scope) for operand in node.operands)
        if node.operator == "reordered":
            if isinstance(operands[0], Call) and operands[0].operator == "+":
                self.ranges.reordered.add(operands[0])
            return operands[0]
        if node.operator != "**":
            return Call(node.operator, operands)
        return (
            Call("sqrt", operands) if node.detail == 0.5 else Call("**", (*operands, node.detail))
        )

    def _of_category(self, node: Node, source: int) -> Formula:
        """A formula cannot tell an unseen category from a missing one. If the steps do, the missing one stays."""
        name = self._columns.terms[source].name
        by_label, other, missing = self._columns.lookup(node, source, unseen=self._unseen)
        for label, value in by_label.items():
            if not math.isfinite(value):
                raise NoJointError(
                    f"it has no finite value where {quoted(name)} is {quoted(label)}"
                )
        if not math.isfinite(missing):
            self.never_missing.add(name)
        usual = Counter([0.0, *by_label.values()] if 0 in by_label.values() else by_label.values())
        otherwise = next(
            x for x in (missing, other, *dict(usual.most_common(1))) if math.isfinite(x)
        )
        if other != otherwise:
            self.never_other.add(name)
        formula = looked_up(name, by_label, otherwise)
        values = [otherwise, *by_label.values()]
        self.ranges.known[formula] = Spread(min(values), max(values), 0.0)
        return formula

    def _of_number(self, node: Node) -> Formula:
        given = node.detail.output
        name = self._columns.terms[given.source].name
        if given.form == "tabled":
            raise NoJointError(f"{quoted(name)} comes from a step that cannot be traced")
        if given.codes:
            raise NoJointError(
                f"a step treats the number {given.codes[0]} in {quoted(name)} as a code, which no formula can",
                "write NaN for it, and fit again",
            )
        if given.form == "stepped" and given.edges:
            raise NoJointError(
                f"it computes with the bins of {quoted(name)}, which no formula can hold",
                "bin the column before the pipeline and one-hot encode it, and fit again",
            )
        formula: Formula
        if given.form == "stepped":
            formula = self._columns.at_a_number(node, given.source)
        else:
            try:
                formula = self.formula(given.graph, _Scope(Column(name)))
            except BranchError as error:
                raise NoJointError(error.why) from None
        filler = self._columns.if_missing(node, given.source)
        if not unfilled(formula):
            formula = Call("+", (_as_missing_as(Column(name), 0.0), formula))
        return Call("fill", (formula, filler)) if math.isfinite(filler) else formula

    def _of_select(self, node: Node, scope: _Scope) -> Formula:
        if kink := kink_of(node):
            return Call(kink.operator, tuple(self.formula(own, scope) for own in kink.operands))
        subject = self.formula(node.operands[0], scope)
        try:
            branch = self._only_branch(node, subject)
        except BranchError:
            if not self._is_0_or_1(node.operands[0]):
                raise
            return self._of_choice(node, subject)
        formula, if_nan = self.formula(branch, scope), node.operands[1]
        gaps = needed(subject, self.with_gaps)
        if scope.variable or not gaps or if_nan is branch:
            return formula
        if if_nan is NAN and gaps <= unfilled(formula):
            return formula
        if if_nan is not NAN and formula == subject:
            return Call("fill", (formula, self.formula(if_nan)))
        if gaps.isdisjoint(self.with_gaps):
            self.never_missing |= gaps
            return formula
        if isinstance(formula, float) and if_nan is not NAN:
            return Call("fill", (_as_missing_as(subject, formula), self.formula(if_nan)))
        raise BranchError(node.operands[0], subject)

    def _is_0_or_1(self, node: Node) -> bool:
        if (source := self._category_that_gives(node)) is not None:
            by_label, other, missing = self._columns.lookup(node, source, unseen=self._unseen)
            return all(x in (0, 1) or math.isnan(x) for x in (*by_label.values(), other, missing))
        if node.operator == "select":
            return all(map(self._is_0_or_1, set(node.operands[1:])))
        return node is ZERO or node is ONE

    def _of_choice(self, node: Node, subject: Formula) -> Formula:
        """The subject is 0 or 1, so the products and the sum are exact. Both branches need a value."""
        branches, knots = node.operands[2:], node.detail.knots
        addends: list[Formula] = []
        for value, factor in ((1.0, subject), (0.0, Call("-", (1.0, subject)))):
            branch = self.formula(branches[position_among(knots, value)])
            if branch != 0:
                addends.append(factor if branch == 1 else Call("*", (factor, branch)))
        if not addends:
            return 0.0
        formula = addends[0] if len(addends) == 1 else Call("+", tuple(addends))
        gaps = needed(formula, self.with_gaps)
        if found := sorted(gaps & self.with_gaps):
            raise NoJointError(
                f"it chooses whether to read {quoted(found[0])}, which has gaps",
                "fill them before the choice, and fit again",
            )
        self.never_missing |= gaps
        return formula

    def guarded_division(self, graph: Node, error: BranchError) -> NoJointError | None:
        """The better reason, if the branch is there to keep a divisor from being 0."""
        divisors = [node.operands[1] for node in nodes_of(graph) if node.operator == "/"]
        if error.subject not in nodes_of(*divisors):
            return None
        subject = self.formula(error.subject)
        if self.ranges.over(subject, self.box).least_size:
            return None
        return NoJointError(
            f"it divides by {formula_text(subject)} unless that is 0, so it has no bound beside 0",
            "clip the divisor instead, as with clip(lower=1), and fit again",
        )

    def positions(self, subject: Formula, knots: Sequence[float]) -> tuple[int, int]:
        """The first and the last that it may have in the box. The steps may round a knot to their width."""
        spread, width = self.ranges.over(subject, self.box), self.ranges.arithmetic
        if not spread.is_finite:
            raise NoJointError(f"{formula_text(subject)} may overflow between its columns' bounds")
        first = position_among([width.toward(knot, 1) for knot in knots], spread.low)
        last = position_among([width.toward(knot, -1) for knot in knots], spread.high)
        return first, last

    def _only_branch(self, node: Node, subject: Formula) -> Node:
        knots, branches = node.detail.knots, node.operands[2:]
        if isinstance(subject, float):
            return branches[position_among(knots, subject)]
        first, last = self.positions(subject, knots)
        branch = branches[first]
        if any(other is not branch for other in branches[first : last + 1]):
            raise self._no_one_branch(node, subject)
        while first > 0 and branches[first - 1] is branch:
            first -= 1
        while last < len(branches) - 1 and branches[last + 1] is branch:
            last += 1
        if names_in(subject):
            self.guards.append(guard_of(subject, knots, first, last))
        return branch

    def _no_one_branch(self, node: Node, subject: Formula) -> NoJointError:
        if node.detail.knots == (0,):
            low, high, _ = self.ranges.over(subject, self.box)
            reach = f"{formula_text(subject)}, which goes from {low:.6g} to {high:.6g} within the bounds"
            _, _, below, at_zero, above = node.operands
            divides = above.operator == "/" and above.operands[1] is node.operands[0]
            if divides and below is above and _is_no_number(at_zero):
                return NoJointError(f"it divides by {reach}, and so by 0", _KEEP_AWAY)
            if above.operator in ("log", "**") and (below is NAN or at_zero is INFINITY):
                what = "log" if above.operator == "log" else "power"
                return NoJointError(
                    f"it takes a {what} of {reach}, and so has no value", _KEEP_AWAY
                )
        return BranchError(node.operands[0], subject)


def _is_no_number(node: Node) -> bool:
    """As a quotient by 0 is, whatever the sign of its top."""
    if node.operator == "select":
        return INFINITY in node.operands
    return not node.varies and not math.isfinite(evaluated(node))

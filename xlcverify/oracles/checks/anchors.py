"""The checks on a rule with ranges. Each returns what it confirmed, or raises."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from xlcverify.claims.anchors import Anchor
from xlcverify.claims.condition_text import equality
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.precision import bounds_text, evidence_of
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.meaning.links import Linked
from xlcverify.oracles.meaning.ranges import admitted_by
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.solvers.enclosure.sums import Bounds
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.numbers import approximate
from xlcverify.support.text import escaped, literal, plural

_NARROW = Fraction(1, 1000)
_MORE_STEPS = 16  # Once the claim is decided, bounds that are not yet narrow get so many more.
_CERTAIN = Bounds(Fraction(1), Fraction(1), is_counted=True)


class AnchorChecks:
    """``bounds`` are the narrowest on the precision so far. The judges are loaded when they are needed."""

    def __init__(self, row: Row, claim: Anchor, budget: Budget) -> None:
        self._row, self._claim, self._budget = row, claim, budget
        self._admitted = admitted_by(claim.conditions, row.model.features, row.values)
        self._is_sufficient: bool | None = None
        self.bounds: Bounds | None = None

    def covers_the_row(self) -> str:
        for admitted in self._admitted:
            if (condition := admitted.failed_by(admitted.own)) is not None:
                feature = admitted.feature
                raise RefutedError(
                    f"the row itself does not meet {escaped(condition.text)}, "
                    f"since {equality(feature.name, feature.write(admitted.own))}",
                    condition=condition.text,
                )
        return f"the row meets the rule's {plural(len(self._claim.conditions), 'condition')}"

    def _escape(self) -> Cells | None:
        if self._row.model.has_trees:
            from xlcverify.oracles.judges.anchors.forest import RangedForest

            point = RangedForest(self._row, self._admitted, self._budget).escape()
        else:
            from xlcverify.oracles.judges.anchors.additive import escape_in_additive

            point = escape_in_additive(self._row, self._admitted, self._budget)
        self._is_sufficient = point is None
        return point

    def sufficient(self) -> str:
        if (point := self._escape()) is None:
            return "every point that meets the rule gets the prediction"
        row = self._row
        values, label = row.values_with(point), row.label_with(point)
        pairs = zip(self._admitted, values, strict=True)
        meets = all(each.admits(value) and each.feature.holds(value) for each, value in pairs)
        if label == row.label or not meets or not row.is_possible(values):
            raise RuntimeError("a point against a rule is none when the whole model reads it")
        raise RefutedError("a point that meets the rule gets another class", point=point)

    def _narrowing(self) -> Iterator[Bounds]:
        from xlcverify.oracles.judges.anchors import additive_precision, forest_precision

        row, admitted = self._row, self._admitted
        if row.model.has_blocks:
            raise OutOfBudgetError("a precision is not defined for a model with blocks")
        claim = additive_precision.with_admitted_counts(self._claim, admitted)
        table, strangers = claim.distribution.counts, []
        for each, seen in zip(admitted, table or (), strict=False):
            if not seen:
                name = literal(each.feature.name)
                raise OutOfBudgetError(f"no row of the table meets the conditions on {name}")
            if not all(map(each.feature.holds, seen)):
                strangers.append(each.feature)
        if row.model.has_trees and any(isinstance(feature, Linked) for feature in strangers):
            raise OutOfBudgetError("the table has a combination that a link does not list")

        if row.model.has_trees and self._is_sufficient is None:
            self._escape()  # Z3 shows that nothing escapes far sooner than regions do.
        if self._is_sufficient and not strangers:
            return iter([_CERTAIN])
        if not row.model.has_trees:
            return additive_precision.narrowing_in_additive(row, admitted, claim, self._budget)
        counts = table or [dict.fromkeys(each.cases(), 1) for each in admitted]
        return forest_precision.RegionCount(row, counts, self._budget).narrowing()

    def _decides(self, least: Fraction) -> bool:
        bounds = self.bounds
        return bounds is not None and (bounds.lower >= least or bounds.upper < least)

    def _narrow(self, least: Fraction) -> None:
        more_steps = _MORE_STEPS
        for bounds in self._narrowing():
            self.bounds = bounds
            if self._decides(least):
                more_steps -= 1
                if bounds.upper - bounds.lower <= _NARROW or not more_steps:
                    return

    def precision(self, least: Fraction) -> str:
        claimed, over = approximate(least, 10), escaped(self._claim.distribution.name)
        try:
            self._narrow(least)
        except OutOfBudgetError as error:
            if self.bounds is None:
                raise
            doubt = str(error)
        else:
            doubt = "the oracles can narrow it no further"
        if self.bounds is None:
            raise OutOfBudgetError("the precision is beyond counting, and beyond enclosure")
        found = f"the rule's precision ({over}) is {bounds_text(self.bounds)}"
        if self.bounds.upper < least:
            raise RefutedError(f"{found}, which is below {claimed}", **evidence_of(self.bounds))
        if self.bounds.lower < least:
            raise OutOfBudgetError(f"{found}, which may be below {claimed}; {doubt}")
        return f"{found}, which is at least {claimed}" if least else found

    def measure(self) -> None:
        """For the reader, where nothing is claimed of the precision."""
        with suppress(OutOfBudgetError):
            self._narrow(Fraction(0))


def check_anchor(inquiry: Inquiry, claim: Anchor) -> None:
    findings, judge = inquiry.findings, inquiry.judge
    checks = AnchorChecks(judge.row, claim, judge.budget)
    findings.settle("anchor-row", "model", checks.covers_the_row)
    if not findings.confirmed("anchor-row"):
        return
    if claim.suffices:
        findings.settle("anchor-sufficient", judge.oracle, checks.sufficient)
    if claim.least is None:
        checks.measure()
    else:
        findings.settle("anchor-precision", "counting", partial(checks.precision, claim.least))
        if checks.bounds is _CERTAIN:
            findings.obligations[-1] = replace(findings.obligations[-1], oracle=judge.oracle)
        elif checks.bounds is not None and not checks.bounds.is_counted:
            findings.obligations[-1] = replace(findings.obligations[-1], oracle="enclosure")
    if checks.bounds is not None:
        findings.precision = checks.bounds.lower, checks.bounds.upper

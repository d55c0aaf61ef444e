"""The checks on a precision and on a PAXp's minimality. Each returns what it confirmed, or raises."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations

from xlcverify.claims.statements import Probable
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.findings import Findings, RefutedError
from xlcverify.oracles.judges.precision_methods import CHEAP_SECONDS, Methods
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.solvers.enclosure.sums import Bounds
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.numbers import approximate, format_number, format_ratio
from xlcverify.support.text import plural

_SECONDS_TO_DOUBT = 0.25  # For a grid that can refute an exact value, but could never confirm it.
_PLACES = 10**10


def bounds_text(bounds: Bounds) -> str:
    """Bounds are rounded outward."""
    if bounds.lower == bounds.upper:
        return approximate(bounds.lower, 12)
    lower = Fraction(math.floor(bounds.lower * _PLACES), _PLACES)
    upper = Fraction(math.ceil(bounds.upper * _PLACES), _PLACES)
    return f"between {format_number(lower)} and {format_number(upper)}"


def evidence_of(bounds: Bounds) -> dict[str, object]:
    if bounds.lower == bounds.upper:
        return {"precision": format_ratio(bounds.lower)}
    return {"bounds": [format_ratio(bounds.lower), format_ratio(bounds.upper)]}


def _unsettled(what: str, bounds: Bounds | None) -> OutOfBudgetError:
    beyond = f"{what} is beyond exhaustive counting"
    if bounds is None:
        return OutOfBudgetError(f"{beyond}, and beyond enclosure within the budget")
    return OutOfBudgetError(f"{beyond}, and enclosure shows only that it is {bounds_text(bounds)}")


class PrecisionChecks:
    """``oracle`` names the one that the latest check rests on."""

    def __init__(self, witnesses: Witnesses, sets: SetChecks, claim: Probable) -> None:
        self._witnesses, self._sets = witnesses, sets
        self._claim = claim
        self.oracle = "counting"

    @cached_property
    def space(self) -> Space:
        return Space(self._witnesses, self._claim.distribution, self._sets.budget)

    @cached_property
    def methods(self) -> Methods:
        return Methods(self.space, self._claim.fixed, self._sets.budget)

    def _require_reach(self, seconds: float, what: str) -> None:
        if seconds > self._sets.budget.seconds:
            raise OutOfBudgetError(
                f"counting {what} would take about {seconds:.2g} s, over the budget"
            )

    def _rest_on(self, bounds: Bounds) -> None:
        if not bounds.is_counted:
            self.oracle = "enclosure"

    def _counted_if_possible(self, fixed: int, bounds: Bounds) -> Bounds:
        """A refutation gives the exact value wherever there is one to be had."""
        if not bounds.is_counted and self.methods.can_count(fixed):
            with suppress(OutOfBudgetError):
                return self.methods.counted(fixed)
        return bounds

    def _settling(
        self, narrowing: Iterator[Bounds], settles: Callable[[Bounds], bool], what: str
    ) -> Bounds:
        """The first of the bounds that settle a question."""
        bounds = None
        for bounds in narrowing:
            if settles(bounds):
                return bounds
        self.oracle = "enclosure"
        raise _unsettled(what, bounds)

    def precision(self) -> str:
        claim = self._claim

        def is_short(bounds: Bounds) -> bool:
            return claim.delta is not None and bounds.upper < claim.delta

        def is_false(bounds: Bounds) -> bool:
            overlaps = max(bounds.lower, claim.lower) <= min(bounds.upper, claim.upper)
            return is_short(bounds) or not overlaps

        def is_true(bounds: Bounds) -> bool:
            reaches = claim.delta is None or bounds.lower >= claim.delta
            return reaches and claim.lower <= bounds.lower and bounds.upper <= claim.upper

        if claim.lower < claim.upper:
            narrowing = self.methods.narrowing(claim.fixed, CHEAP_SECONDS)
        else:
            narrowing = self.methods.narrowing(claim.fixed, math.inf, _SECONDS_TO_DOUBT)
        found = self._settling(narrowing, lambda b: is_false(b) or is_true(b), "the precision")
        if is_false(found):
            found = self._counted_if_possible(claim.fixed, found)
            self._rest_on(found)
            raise RefutedError(
                f"the precision of {self._sets.shown(claim.fixed)} is {bounds_text(found)}, "
                + ("below delta" if is_short(found) else "not what was claimed"),
                explanation=self._sets.names(claim.fixed),
                **evidence_of(found),
            )
        self._rest_on(found)
        if found.is_counted:
            return f"counting gives a precision of {approximate(found.lower, 8)}"
        return f"enclosure shows that the precision is {bounds_text(found)}"

    def _pool(self) -> tuple[Sequence[int], range]:
        """The features that a smaller set is drawn from, and its sizes."""
        claim, space = self._claim, self.space
        chosen = members(claim.fixed)
        if claim.minimal == "local":
            return chosen, range(max(0, len(chosen) - 1), len(chosen))
        # Freeing a feature that is at its least cannot lower a precision, so a smaller set needs none.
        among = chosen if claim.minimal == "subset" else range(len(space.own))
        return [i for i in among if space.own[i] > space.least[i]], range(len(chosen))

    def _require_below(self, smaller: int, delta: Fraction, cheap_seconds: float) -> None:
        shown = self._sets.shown(smaller)
        found = self._settling(
            self.methods.narrowing(smaller, cheap_seconds),
            lambda bounds: bounds.upper < delta or bounds.lower >= delta,
            f"the precision of the smaller set {shown}",
        )
        if found.upper < delta:
            self._rest_on(found)
            return
        found = self._counted_if_possible(smaller, found)
        self._rest_on(found)
        raise RefutedError(
            f"the smaller set {shown} has precision {bounds_text(found)}",
            explanation=self._sets.names(self._claim.fixed),
            repaired=self._sets.names(smaller),
            **evidence_of(found),
        )

    def minimal(self) -> str:
        claim, space = self._claim, self.space
        delta = claim.delta or Fraction(1)
        among, sizes = self._pool()
        if delta == 1 and sizes:  # If the set with the highest least sum can lose, they all can.
            strongest = sorted(among, key=lambda i: space.least[i] - space.own[i])[: sizes[-1]]
            if space.can_lose(mask_of(strongest)):
                return f"{claim.minimal}: no smaller set is certain"
        count = sum(math.comb(len(among), size) for size in sizes)
        what = f"the space of {plural(count, 'smaller set')}"

        def smaller_sets() -> Iterator[int]:
            return (
                mask_of(chosen) for size in reversed(sizes) for chosen in combinations(among, size)
            )

        self._require_reach(min(count, 1 << 200) * 2e-5, what)
        to_count, seconds = [], 0.0
        for smaller in smaller_sets():
            self._sets.budget.check()
            if not (delta == 1 and space.can_lose(smaller)):
                to_count.append(smaller)
                seconds += self.methods.least_seconds(smaller)
                if seconds > self._sets.budget.seconds:
                    self._require_reach(seconds * count / len(to_count), what)
        for smaller in to_count:
            self._require_below(smaller, delta, CHEAP_SECONDS / len(to_count))
        return f"{claim.minimal}: each of {plural(count, 'smaller set')} is below {format_number(delta)}"


def _settle(findings: Findings, name: str, checks: PrecisionChecks, run: Callable[[], str]) -> None:
    """Which oracle it took is known only afterwards."""
    checks.oracle = "counting"
    findings.settle(name, checks.oracle, run)
    findings.obligations[-1] = replace(findings.obligations[-1], oracle=checks.oracle)


def check_probable(inquiry: Inquiry, claim: Probable) -> None:
    judge, checks, findings = inquiry.binary_judge, inquiry.sets, inquiry.findings
    counts = PrecisionChecks(judge.witnesses, checks, claim)
    if claim.conditions is not None:
        findings.settle("paxp-rules", "z3", partial(checks.rules, claim.fixed, claim.conditions))
    _settle(findings, "precision", counts, counts.precision)
    if claim.minimal is not None:
        _settle(findings, "paxp-minimal", counts, counts.minimal)

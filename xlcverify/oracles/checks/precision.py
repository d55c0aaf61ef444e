"""The checks on a precision and on a PAXp's minimality. Each returns what it confirmed, or raises."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations

from xlcverify.claims.statements import Probable
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.numbers import approximate, format_number, format_ratio
from xlcverify.support.text import plural


class PrecisionChecks:
    def __init__(self, witnesses: Witnesses, sets: SetChecks, claim: Probable) -> None:
        self._witnesses, self._sets = witnesses, sets
        self._claim = claim

    @cached_property
    def _space(self) -> Space:
        return Space(self._witnesses, self._claim.distribution, self._sets.budget)

    def _require_reach(self, seconds: float, what: str) -> None:
        if math.isinf(seconds):
            raise OutOfBudgetError(f"{what} is beyond exhaustive counting")
        if seconds > self._sets.budget.seconds:
            raise OutOfBudgetError(
                f"counting {what} would take about {seconds:.2g} s, over the budget"
            )

    def precision(self) -> str:
        claim = self._claim
        self._require_reach(self._space.seconds(claim.fixed), "the space of the free features")
        value = self._space.precision(claim.fixed)
        short = claim.delta is not None and value < claim.delta
        if short or not claim.lower <= value <= claim.upper:
            raise RefutedError(
                f"the precision of {self._sets.shown(claim.fixed)} is {approximate(value, 12)}, "
                + ("below delta" if short else "not what was claimed"),
                explanation=self._sets.names(claim.fixed),
                precision=format_ratio(value),
            )
        return f"counting gives a precision of {approximate(value, 8)}"

    def _pool(self) -> tuple[Sequence[int], range]:
        """The features that a smaller set is drawn from, and its sizes."""
        claim, space = self._claim, self._space
        chosen = members(claim.fixed)
        if claim.minimal == "local":
            return chosen, range(max(0, len(chosen) - 1), len(chosen))
        # Freeing a feature that is at its least cannot lower a precision, so a smaller set needs none.
        among = chosen if claim.minimal == "subset" else range(len(space.own))
        return [i for i in among if space.own[i] > space.least[i]], range(len(chosen))

    def minimal(self) -> str:
        claim, space = self._claim, self._space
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
                seconds += space.seconds(smaller)
                if seconds > self._sets.budget.seconds:
                    self._require_reach(seconds * count / len(to_count), what)
        for smaller in to_count:
            if (value := space.precision(smaller)) >= delta:
                raise RefutedError(
                    f"the smaller set {self._sets.shown(smaller)} has precision {approximate(value, 12)}",
                    explanation=self._sets.names(claim.fixed),
                    repaired=self._sets.names(smaller),
                    precision=format_ratio(value),
                )
        return f"{claim.minimal}: each of {plural(count, 'smaller set')} is below {format_number(delta)}"


def check_probable(inquiry: Inquiry, claim: Probable) -> None:
    judge, checks, findings = inquiry.binary_judge, inquiry.sets, inquiry.findings
    counts = PrecisionChecks(judge.witnesses, checks, claim)
    if claim.conditions is not None:
        findings.settle("paxp-rules", "z3", partial(checks.rules, claim.fixed, claim.conditions))
    findings.settle("precision", "counting", counts.precision)
    if claim.minimal is not None:
        findings.settle("paxp-minimal", "counting", counts.minimal)

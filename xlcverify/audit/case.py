"""One row's way from the engine's claims, through the oracles, to the head of a result."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce as fold
from itertools import takewhile
from operator import or_

from xlcverify.engine.counting.estimate import random_sets
from xlcverify.engine.reduction import reduce
from xlcverify.model.budget import Budget
from xlcverify.model.claims import Claims, Listing
from xlcverify.model.classifier import Model
from xlcverify.model.conditions import condition
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import approximate
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.sets import KIND_NAMES, Kind, members
from xlcverify.model.text import literal, plural
from xlcverify.model.verdicts import Obligation, verdict_of
from xlcverify.oracles.findings import Findings
from xlcverify.results.base import Head

DEFAULT_TIMEOUT = 60.0
SAMPLE = 100
_MOST_SETS = 2_000_000


@dataclass(frozen=True)
class Settings:
    check: bool = True
    timeout: float = DEFAULT_TIMEOUT
    strict_domain: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise InputError(f"the timeout is {self.timeout!r}; give a number of seconds above 0")


class Case:
    def __init__(self, model: Model, raw: RawRow, settings: Settings) -> None:
        self.budget = Budget(settings.timeout)
        self.check = settings.check
        self.row = read_row(model, raw, strict_domain=settings.strict_domain)
        self.names = model.feature_names
        with located(raw.place):
            self.reduction = reduce(self.row)
        self.prediction = model.classes[self.reduction.positive]
        self.other = model.classes[not self.reduction.positive]
        self.changes: dict[str, str | None] = {}
        self.warnings = list(self.row.warnings)
        self.place = raw.place
        self._raw = raw
        self._obligations: list[Obligation] = []
        self._rounding = self.row.model.rounding_error
        if self._rounding and abs(self.reduction.score) <= self._rounding:
            self.warnings.append(
                f"the score is within the float model's rounding error ({approximate(self._rounding, 2)}) of the "
                "boundary, so the original estimator may predict the other class"
            )
        if raw.stated_class not in (None, self.prediction):
            self.warnings.append(
                f"the instance file gives the class {literal(str(raw.stated_class))}, but the model "
                f"predicts {literal(self.prediction)}; the prediction is what is explained"
            )

    def engine_budget(self) -> Budget:
        return self.budget.share(0.8) if self.check else self.budget

    @property
    def holdable(self) -> int:
        """How many sets one record may hold, for memory's sake."""
        return min(_MOST_SETS, (1 << 26) // len(self.names))

    @property
    def checkable(self) -> int:
        """How many sets the oracles can be expected to confirm in the budget.

        This is a fixed rate and not a measured one, so that a row takes the same path on every
        run. The rate is about the slowest seen on a 2 GHz core.
        """
        sets = self.budget.seconds / ((50 + 2 * len(self.names)) * 1e-6)
        return self.holdable if math.isinf(sets) else min(self.holdable, max(2 * SAMPLE, int(sets)))

    def conditions(self, axps: Sequence[int]) -> dict[int, str]:
        features, positive = self.row.model.features, self.reduction.positive
        used = members(fold(or_, axps, 0))
        return {i: condition(features[i], self.row.values[i], positive=positive) for i in used}

    def warn_of_rounding(self, listings: Mapping[Kind, Listing]) -> None:
        if not self._rounding:
            return
        for kind, listing in listings.items():
            sets = takewhile(lambda _: self.budget.remaining() > 0, listing.sets)
            if tight := sum(self.reduction.slack(kind, mask) <= self._rounding for mask in sets):
                self.warn_of_slack(plural(tight, KIND_NAMES[kind]), Fraction(0))
        if self.budget.remaining() <= 0 and any(listing.sets for listing in listings.values()):
            self.warnings.append(
                "the budget ran out, so a claim within the float model's rounding error may have been missed"
            )

    def warn_of_slack(self, what: str, slack: Fraction) -> None:
        if self._rounding and slack <= self._rounding:
            self.warnings.append(
                f"the slack of {what} is within the float model's rounding error "
                f"({approximate(self._rounding, 2)}), so the original estimator may differ there"
            )

    def by_name(self, conditions: Mapping[int, str]) -> dict[str, str]:
        return {self.names[index]: text for index, text in conditions.items()}

    def leave_open(self, claim: str, why: str) -> None:
        """Record that something asked for was not done, which rules out ``certified``."""
        self._obligations.append(Obligation(claim, "unknown", None, why))

    def random_sets(self, kind: Kind, seed: int = 0) -> list[int]:
        """A uniform sample; failing that, a smallest one."""
        problem = self.reduction.problem(kind)
        return random_sets(problem, SAMPLE, seed, self.budget.share(0.5)) or [
            problem.smallest() or 0
        ]

    def confirm(self, claims: Claims, *, sample: bool = False) -> None:
        """The obligations of a ``sample`` are named apart: they speak for no other explanation."""
        if self.check:
            from xlcverify.oracles.confirm import confirm

            findings = confirm(self.row, claims, self.budget)
            for found in findings.obligations:
                if sample and found.claim != "prediction":
                    found = replace(
                        found, claim=f"sample-{found.claim}", detail=f"in a sample, {found.detail}"
                    )
                if found not in self._obligations:
                    self._obligations.append(found)
            self.changes |= findings.changes

    def establish(self, claims: Claims) -> bool:
        """Have the oracles confirm facts that other claims will be compared with."""
        from xlcverify.oracles.confirm import confirm

        return (
            verdict_of(confirm(self.row, claims, self.budget).obligations, checked=True)
            == "certified"
        )

    def settle(self, claim: str, oracle: str, check: Callable[[], str]) -> None:
        findings = Findings()
        findings.settle(claim, oracle, check)
        self._obligations += findings.obligations

    def confirm_sample(self, claims: Claims, claim: str, why: str) -> None:
        """Confirm a few of the listed sets, where confirming everything would only burn the budget."""
        if self.check:
            draw = random.Random(0).sample
            listings = {
                kind: Listing(draw(listing.sets, min(SAMPLE, len(listing.sets))))
                for kind, listing in claims.listings.items()
            }
            self.confirm(replace(claims, listings=listings, sizes={}, shares=None), sample=True)
            self.leave_open(
                claim, f"{why} to confirm in {self.budget.seconds:g} s, so a sample was checked"
            )

    def head(self) -> Head:
        return Head(
            row=self._raw.number,
            id=self._raw.id,
            prediction=self.prediction,
            obligations=tuple(self._obligations),
            warnings=tuple(self.warnings),
            bounds=self.row.bounds(),
            checked=self.check,
        )

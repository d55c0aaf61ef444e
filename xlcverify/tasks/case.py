"""One row's way from the engine's claims, through the oracles, to the head of a result."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce as fold
from itertools import takewhile
from operator import or_

from xlcverify.claims.statements import KIND_NAMES, Claims, Kind, Listing
from xlcverify.claims.verdicts import Obligation, verdict_of
from xlcverify.engine.conditions import condition_in
from xlcverify.engine.search import ThresholdSearch, search_for
from xlcverify.engine.threshold.reduction import Reduction
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.versus import contests, versus
from xlcverify.oracles.findings import Findings
from xlcverify.results.base import Head, ReadOnly
from xlcverify.results.rules import Witness
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.errors import located
from xlcverify.support.numbers import approximate
from xlcverify.support.text import literal, plural
from xlcverify.tasks.settings import Settings

SAMPLE = 100
_MOST_SETS = 2_000_000


class Case:
    def __init__(self, model: Model, raw: RawRow, settings: Settings) -> None:
        self.budget = Budget(settings.timeout)
        self.check = settings.check
        self.row = read_row(model, raw, strict_domain=settings.strict_domain)
        self.names, self.versus = model.feature_names, settings.versus
        with located(raw.place):
            if self.versus is not None:
                self.row = versus(self.row, self.versus)
            # The first speaks for the kind of model, and two classes of a forest may have no trees.
            self._contests = sorted(contests(self.row), key=lambda row: row.model.is_additive)
            self.search = search_for(self._contests, settings.timeout)
        classes = self.row.model.classes
        if isinstance(self.search, ThresholdSearch):
            self.prediction = classes[self.search.reduction.positive]
        else:
            self.prediction = self.row.model.label_at(self.row.values)
        # What a change gives, in words. Against one rival, a third class may be the one that wins.
        self.other = (
            literal(classes[classes[0] == self.prediction])
            if len(classes) == 2
            else "another class"
        )
        self.other += f" ahead of {literal(self.prediction)}" if self.row.whole else ""
        self.changes: dict[str, str | None] = {}
        self.witnesses: tuple[Witness, ...] = ()
        self.warnings = list(self.row.warnings)
        self.place = raw.place
        self._raw = raw
        self._obligations: list[Obligation] = []
        self._rounding = self._contests[0].model.rounding_error
        if self._rounding and self.search.is_close_call(self._rounding):
            self.warnings.append(
                f"the score is within the float model's rounding error ({approximate(self._rounding, 2)}) of the "
                "boundary, so the original estimator may predict "
                + ("the other class" if len(model.classes) == 2 else "another class")
            )
        if raw.stated_class not in (None, self.prediction):
            self.warnings.append(
                f"the instance file gives the class {literal(str(raw.stated_class))}, but the model "
                f"predicts {literal(self.prediction)}; the prediction is what is explained"
            )

    @property
    def reduction(self) -> Reduction:
        """For the tasks that take only a binary additive model."""
        assert isinstance(self.search, ThresholdSearch)
        return self.search.reduction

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
        sets = self.budget.seconds / ((50 + 2 * len(self.names)) * 1e-6 * self.search.cost)
        return self.holdable if math.isinf(sets) else min(self.holdable, max(2 * SAMPLE, int(sets)))

    def conditions(self, axps: Sequence[int]) -> dict[int, str]:
        positive, used = self.prediction == self.row.model.classes[1], members(fold(or_, axps, 0))
        return {index: condition_in(self._contests, index, positive=positive) for index in used}

    def warn_of_rounding(self, listings: Mapping[Kind, Listing]) -> None:
        if not self._rounding:
            return
        for kind, listing in listings.items():
            tight = 0
            with suppress(OutOfBudgetError):
                for mask in takewhile(lambda _: self.budget.remaining() > 0, listing.sets):
                    tight += self.search.is_tight(kind, mask, self._rounding, self.budget)
            if tight:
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
        return self.search.sample(kind, SAMPLE, seed, self.budget.share(0.5))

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
            if findings.witnesses and not sample:
                self.witnesses = tuple(
                    Witness(ReadOnly(c), label) for c, label in findings.witnesses
                )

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
            versus=self.versus,
            obligations=tuple(self._obligations),
            warnings=tuple(self.warnings),
            bounds=self.row.bounds(),
            checked=self.check,
        )

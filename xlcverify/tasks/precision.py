"""The ``paxp`` and ``precision`` tasks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, get_args

from xlcverify.claims.distribution import UNIFORM, Distribution
from xlcverify.claims.statements import Minimality, Probable
from xlcverify.engine.precision import paxp
from xlcverify.engine.precision.laws import problem_of
from xlcverify.engine.precision.meter import Meter
from xlcverify.engine.precision.packed import packed_precision
from xlcverify.model.classifier import Model
from xlcverify.model.kinds import Ability
from xlcverify.model.text.words import naming
from xlcverify.model.view import features_named, view_of
from xlcverify.results.precision import Paxp, Precision
from xlcverify.support.bit_sets import select
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import outward
from xlcverify.tasks.case import Case

_LEAST_ROOM = Fraction(1, 20_000)


def _meter(case: Case, distribution: Distribution) -> Meter:
    return Meter(problem_of(case.row, case.reduction.positive, distribution), case.engine_budget())


def _measure(case: Case, meter: Meter, fixed: int) -> tuple[Fraction, Fraction]:
    lower, upper = meter.measure(fixed)
    if lower < upper and meter.budget.remaining() <= 0:
        case.ledger.leave_open(
            "precision-width", "the budget ran out while the interval was being narrowed"
        )
    return lower, upper


def _with_room(claim: Probable) -> Probable:
    """An enclosure has some width, so it may not fit in a narrow interval, and never in one value."""
    room = max(_LEAST_ROOM, (claim.upper - claim.lower) / 2)
    least = claim.delta or Fraction(0)
    lower = max(claim.lower - room, min(least, claim.lower))
    return replace(claim, lower=lower, upper=min(claim.upper + room, Fraction(1)))


def interval_fields(lower: Fraction, upper: Fraction, distribution: Distribution) -> dict[str, Any]:
    return {
        "precision": (outward(lower, -1), outward(upper, 1)),
        "precision_exact": lower if lower == upper else None,
        "distribution": distribution.name,
        "distribution_sha256": distribution.fingerprint,
    }


def _confirmed(case: Case, claim: Probable) -> dict[str, Any]:
    """Have the claim confirmed, and return the fields of a ``Precision`` that it gives."""
    case.warnings += [text for text in claim.distribution.warnings if text not in case.warnings]
    prediction, roomy = case.prediction_claim, _with_room(claim)
    if case.ledger.confirm_or_weaken([prediction, claim], [prediction, roomy], "precision"):
        claim = roomy
    fields = interval_fields(claim.lower, claim.upper, claim.distribution)
    if claim.conditions is None:
        return fields
    explanation = tuple(select(case.names, claim.fixed))
    return fields | {"explanation": explanation, "conditions": case.by_name(claim.conditions)}


def precision_of(
    case: Case, fixed: int, distribution: Distribution, conditions: dict[int, str] | None = None
) -> dict[str, Any]:
    terms = select(case.row.terms, fixed)
    exact = packed_precision(case.row.model, terms, case.reduction.positive, fixed, distribution)
    lower, upper = (
        _measure(case, _meter(case, distribution), fixed) if exact is None else (exact, exact)
    )
    return _confirmed(case, Probable(fixed, lower, upper, distribution, conditions=conditions))


@dataclass(frozen=True)
class FindPaxp:
    delta: Fraction
    minimal: Minimality = "local"
    distribution: Distribution = UNIFORM
    needs = Ability.PAXP

    def __post_init__(self) -> None:
        if self.minimal not in get_args(Minimality):
            raise InputError(f"minimal is {self.minimal!r}; give 'local', 'subset' or 'smallest'")

    def __call__(self, case: Case) -> Paxp:
        meter = _meter(case, self.distribution)
        best = paxp.find(meter, case.reduction.axp.smallest() or 0, self.delta, self.minimal)
        if best.minimal != self.minimal:
            case.ledger.leave_open(
                "paxp-search",
                f"this is the best set found, not proved {self.minimal}: {best.obstacle}",
            )
        bounds, conditions = _measure(case, meter, best.fixed), case.conditions([best.fixed])
        fields = _confirmed(
            case,
            Probable(best.fixed, *bounds, self.distribution, self.delta, best.minimal, conditions),
        )
        return Paxp(
            **case.head(),
            **fields,
            delta=self.delta,
            minimal=best.minimal,
            proved_minimal=best.minimal == self.minimal,
        )


@dataclass(frozen=True)
class _Measure:
    features: tuple[str, ...]
    distribution: Distribution
    needs = Ability.PRECISION

    def __call__(self, case: Case) -> Precision:
        # A term that the row lacks is no feature of it, and stays absent in any case.
        fixed = case.row.model.set_of(set(self.features).intersection(case.names))
        fields = precision_of(case, fixed, self.distribution, case.conditions([fixed]))
        return Precision(**case.head(), **fields)


def precision_task(
    model: Model, features: Iterable[str], distribution: Distribution
) -> Callable[[Case], Precision]:
    names = features_named(model, features)
    naming(view_of(model), names).set_of(names)
    return _Measure(tuple(names), distribution)

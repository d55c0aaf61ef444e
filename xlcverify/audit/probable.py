"""The ``paxp`` and ``precision`` tasks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, get_args

from xlcverify.audit.case import Case
from xlcverify.engine.precision import paxp
from xlcverify.engine.precision.laws import problem_of
from xlcverify.engine.precision.meter import Meter
from xlcverify.model.claims import Claims, Minimality, Probable
from xlcverify.model.classifier import Model
from xlcverify.model.distribution import UNIFORM, Distribution
from xlcverify.model.errors import InputError
from xlcverify.model.numbers import outward
from xlcverify.model.sets import select
from xlcverify.results.probable import Paxp, Precision


def _meter(case: Case, distribution: Distribution) -> Meter:
    case.warnings += distribution.warnings
    return Meter(problem_of(case.row, case.reduction.positive, distribution), case.engine_budget())


def _measured(
    case: Case,
    meter: Meter,
    fixed: int,
    distribution: Distribution,
    delta: Fraction | None = None,
    minimal: Minimality | None = None,
) -> dict[str, Any]:
    """Measure the set, have it confirmed, and return the fields of a ``Precision``."""
    lower, upper = meter.measure(fixed)
    if lower < upper and meter.budget.remaining() <= 0:
        case.leave_open(
            "precision-width", "the budget ran out while the interval was being narrowed"
        )
    conditions = case.conditions([fixed])
    case.confirm(
        Claims(
            case.prediction,
            probable=Probable(fixed, lower, upper, distribution, delta, minimal, conditions),
        )
    )
    return {
        "explanation": tuple(select(case.names, fixed)),
        "conditions": case.by_name(conditions),
        "precision": (outward(lower, -1), outward(upper, 1)),
        "precision_exact": lower if lower == upper else None,
        "distribution": distribution.name,
        "distribution_sha256": distribution.fingerprint,
    }


@dataclass(frozen=True)
class FindPaxp:
    delta: Fraction
    minimal: Minimality = "local"
    distribution: Distribution = UNIFORM

    def __post_init__(self) -> None:
        if self.minimal not in get_args(Minimality):
            raise InputError(f"minimal is {self.minimal!r}; give 'local', 'subset' or 'smallest'")

    def __call__(self, case: Case) -> Paxp:
        meter = _meter(case, self.distribution)
        best = paxp.find(meter, case.reduction.axp.smallest() or 0, self.delta, self.minimal)
        if best.minimal != self.minimal:
            case.leave_open(
                "paxp-search",
                f"this is the best set found, not proved {self.minimal}: {best.obstacle}",
            )
        fields = _measured(case, meter, best.fixed, self.distribution, self.delta, best.minimal)
        return Paxp(
            **case.head(),
            **fields,
            delta=self.delta,
            minimal=best.minimal,
            proved_minimal=best.minimal == self.minimal,
        )


def _measure(fixed: int, distribution: Distribution, case: Case) -> Precision:
    fields = _measured(case, _meter(case, distribution), fixed, distribution)
    return Precision(**case.head(), **fields)


def precision_task(
    model: Model, features: Iterable[str], distribution: Distribution
) -> Callable[[Case], Precision]:
    return partial(_measure, model.set_of(features), distribution)

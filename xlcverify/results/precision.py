"""The results of ``paxp`` and ``precision``."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xlcverify.claims.statements import Minimality
from xlcverify.results.base import Result
from xlcverify.results.rules import rule_lines
from xlcverify.support.numbers import format_number, format_ratio
from xlcverify.support.text import escaped

_KINDS = {
    "local": "A local",
    "subset": "A subset-minimal",
    "smallest": "A smallest",
    None: "A possibly redundant",
}


def precision_fields(result: Any) -> dict[str, Any]:
    exact, fingerprint = result.precision_exact, result.distribution_sha256
    return {
        "precision": list(result.precision),
        "precision_exact": None if exact is None else format_ratio(exact),
        "distribution": result.distribution,
    } | ({"distribution_sha256": fingerprint} if fingerprint else {})


def percentage(bounds: tuple[float, float], exact: Fraction | None) -> str:
    lower, upper = (exact, exact) if exact is not None else map(Fraction, bounds)
    low, high = (
        format_number(Fraction(n, 100))
        for n in (math.floor(lower * 10**4), math.ceil(upper * 10**4))
    )
    return f"exactly {low}%" if low == high else f"{low}% to {high}%"


@dataclass(frozen=True, kw_only=True, repr=False)
class Precision(Result):
    """The probability that the prediction stays while ``explanation``'s features keep their values.

    ``precision`` is (lower, upper), rounded outward, and ``precision_exact`` is None where only
    those bounds are known.
    """

    explanation: tuple[str, ...]
    conditions: Mapping[str, str]
    precision: tuple[float, float]
    precision_exact: Fraction | None
    distribution: str
    distribution_sha256: str | None

    def _fields(self) -> dict[str, Any]:
        rule = {"explanation": list(self.explanation), "conditions": dict(self.conditions)}
        return rule | precision_fields(self)

    def _body(self) -> Iterator[str]:
        outcome = (
            f"{self._outcome}, with precision {percentage(self.precision, self.precision_exact)}"
        )
        if self.explanation:
            yield from list(rule_lines(self.explanation, self.conditions, ""))[:-1]
        yield f"  {'THEN' if self.explanation else 'With no feature fixed:'} {outcome}"
        yield f"  (free features: independent, {escaped(self.distribution)})"


@dataclass(frozen=True, kw_only=True, repr=False)
class Paxp(Precision):
    """A set whose precision is at least ``delta``.

    ``minimal`` is the kind of minimality that is claimed for it, and ``proved_minimal`` says
    whether that is the kind that was asked for.
    """

    delta: Fraction
    minimal: Minimality | None
    proved_minimal: bool

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {
            "delta": float(self.delta),
            "delta_exact": format_ratio(self.delta),
            "minimal": self.minimal,
            "proved_minimal": self.proved_minimal,
        }

    def _body(self) -> Iterator[str]:
        yield f"{_KINDS[self.minimal]} PAXp at delta {format_number(self.delta)}:"
        yield from super()._body()

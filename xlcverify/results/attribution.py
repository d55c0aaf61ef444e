"""The result of ``ffa``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from xlcverify.results.base import Result, shortened
from xlcverify.support.numbers import digits, format_ratio
from xlcverify.support.text import literal, plural

Method = Literal["enumerate", "count", "estimate", "marco"]

_BAR = 24
_MOST_BARS = 20


def bars(values: Mapping[str, float]) -> Iterator[str]:
    ranked = sorted((item for item in values.items() if item[1]), key=lambda item: -item[1])
    shown = [(literal(name), value) for name, value in ranked[:_MOST_BARS]]
    pad = min(40, max((len(name) for name, _ in shown), default=0))
    for name, value in shown:
        yield f"  {name:<{pad}}  {value:.3f}  {'█' * round(value * _BAR)}".rstrip()
    if len(ranked) > len(shown):
        yield f"  ... and {plural(len(ranked) - len(shown), 'feature')} at {ranked[len(shown)][1]:.3f} or less"


@dataclass(frozen=True, kw_only=True, repr=False)
class Attribution(Result):
    """Formal feature attribution of one row, by feature name.

    If ``exact``, ``ffa`` and ``wffa`` are the nearest floats to ``ffa_exact`` and ``wffa_exact``.
    Otherwise they come from ``samples`` AXps, and are all within ``margin`` of the truth with
    probability ``confidence``; without a margin they have no error bound. They are None if the
    budget ended with nothing. ``undecided`` features may or may not be ``irrelevant``.
    If ``counted``, the oracles confirmed the count and the shares without a list of the AXps.
    """

    method: Method
    exact: bool
    necessary: tuple[str, ...]
    irrelevant: tuple[str, ...]
    undecided: tuple[str, ...] = ()
    count: int | None = None
    ffa: Mapping[str, float] | None = None
    wffa: Mapping[str, float] | None = None
    ffa_exact: Mapping[str, Fraction] | None = None
    wffa_exact: Mapping[str, Fraction] | None = None
    count_estimate: int | None = None
    margin: float | None = None
    confidence: float | None = None
    samples: int | None = None
    seed: int | None = None
    counted: bool = False
    _weighted: bool = False

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"exact": self.exact, "method": self.method}
        fields["count"] = None if self.count is None else digits(self.count)
        if self.counted:
            fields["counted"] = True
        if not self.exact:
            fields["count_estimate"] = (
                None if self.count_estimate is None else digits(self.count_estimate)
            )
            fields |= {
                key: getattr(self, key) for key in ("margin", "confidence", "samples", "seed")
            }
        for key, floats in (("ffa", self.ffa), ("wffa", self.wffa)):
            fields[key] = None if floats is None else dict(floats)
        for key, exact in (("ffa_exact", self.ffa_exact), ("wffa_exact", self.wffa_exact)):
            fields[key] = (
                None if exact is None else {name: format_ratio(v) for name, v in exact.items()}
            )
        return fields | {
            key: list(getattr(self, key)) for key in ("necessary", "irrelevant", "undecided")
        }

    def _quality(self) -> str:
        if self.count is not None:
            return f"exact, over {plural(self.count, 'AXp')}"
        if self.margin is None or self.confidence is None:
            return f"approximated from {plural(self.samples or 0, 'AXp')}, with no error bound"
        bound = f"±{self.margin:.2g} at {100 * self.confidence:g}% confidence"
        return f"estimated to {bound}, over about {plural(self.count_estimate or 0, 'AXp')}"

    def _body(self) -> Iterator[str]:
        if (values := self.wffa if self._weighted else self.ffa) is not None:
            yield f"{'WFFA' if self._weighted else 'FFA'}, {self._quality()}:"
            yield from bars(values)
        for title, names in (
            ("In every AXp", self.necessary),
            ("In no AXp", self.irrelevant),
            ("Not seen, but not ruled out", self.undecided),
        ):
            if names:
                yield f"{title}: {shortened([literal(name) for name in names], ', ', 6)}"
        if self.counted:
            yield "The count is confirmed. The AXps are too many to list, and are not stored."

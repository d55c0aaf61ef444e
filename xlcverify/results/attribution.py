"""The result of ``ffa``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xlcverify.model.numbers import digits, format_ratio
from xlcverify.model.text import literal, plural
from xlcverify.results.base import Result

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
    if zeros := len(values) - len(ranked):
        yield f"  ({plural(zeros, 'feature')} at 0)"


@dataclass(frozen=True, kw_only=True, repr=False)
class Attribution(Result):
    """Formal feature attribution of one row, by feature name.

    ``ffa`` and ``wffa`` are the nearest floats to ``ffa_exact`` and ``wffa_exact``. All four,
    and ``count``, are None if the budget ended first.
    """

    exact: bool
    count: int | None
    ffa: Mapping[str, float] | None
    wffa: Mapping[str, float] | None
    ffa_exact: Mapping[str, Fraction] | None
    wffa_exact: Mapping[str, Fraction] | None
    _weighted: bool = False

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "exact": self.exact,
            "count": None if self.count is None else digits(self.count),
        }
        for key, floats in (("ffa", self.ffa), ("wffa", self.wffa)):
            fields[key] = None if floats is None else dict(floats)
        for key, exact in (("ffa_exact", self.ffa_exact), ("wffa_exact", self.wffa_exact)):
            fields[key] = (
                None if exact is None else {name: format_ratio(v) for name, v in exact.items()}
            )
        return fields

    def _body(self) -> Iterator[str]:
        values = self.wffa if self._weighted else self.ffa
        if values is not None and self.count is not None:
            yield f"{'WFFA' if self._weighted else 'FFA'}, exact, over {plural(self.count, 'AXp')}:"
            yield from bars(values)

"""The results of ``ffa`` and ``certify``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from xlcverify.model.numbers import digits, format_ratio
from xlcverify.model.sets import select
from xlcverify.model.text import literal, plural
from xlcverify.results.base import Result
from xlcverify.results.explanation import Named, named
from xlcverify.results.rules import change_lines, rule_lines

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


@dataclass(frozen=True, kw_only=True, repr=False)
class Certificate(Attribution):
    """An attribution with the AXps and CXps behind it, smallest first.

    If the row has too many to confirm, ``complete`` is false and the lists hold a few.
    """

    complete: bool
    conditions: Mapping[str, str]
    changes: Mapping[str, str | None]
    _other: str
    _names: Sequence[str]
    _axps: Sequence[int]
    _cxps: Sequence[int]

    @cached_property
    def axps(self) -> Named:
        return named(self._names, self._axps)

    @cached_property
    def cxps(self) -> Named:
        return named(self._names, self._cxps)

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {
            "complete": self.complete,
            "axps": [list(select(self._names, mask)) for mask in self._axps],
            "cxps": [list(select(self._names, mask)) for mask in self._cxps],
            "conditions": dict(self.conditions),
            "changes": dict(self.changes),
        }

    def _which(self, sets: Sequence[int], kind: str) -> str:
        if not self.complete:
            return f"a smallest {kind}"
        return f"the only {kind}" if len(sets) == 1 else f"a smallest of {plural(len(sets), kind)}"

    def _body(self) -> Iterator[str]:
        yield f"Why ({self._which(self._axps, 'AXp')}):"
        yield from rule_lines(
            tuple(select(self._names, self._axps[0])), self.conditions, self.prediction
        )
        if self._cxps:
            yield f"What would change it ({self._which(self._cxps, 'CXp')}):"
            yield from change_lines(
                tuple(select(self._names, self._cxps[0])), self.changes, self._other
            )
        yield from super()._body()

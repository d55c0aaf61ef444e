"""The result of ``compare``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from xlcverify.results.base import Printable
from xlcverify.support.text import plural

_MEASURES = {
    "error": "error (Manhattan distance; 0 is best)",
    "kendall_tau": "Kendall's tau (-1 to 1)",
    "rbo": "rank-biased overlap (0 to 1)",
    "hit": "hit share (0 to 1)",
}


@dataclass(frozen=True, repr=False)
class Comparison(Printable):
    """``rows`` holds each row's measures, and the attributes are their means.

    A measure is None where it does not apply: feature sets have only a ``hit`` share.
    """

    rows: tuple[Mapping[str, Any], ...]
    warnings: tuple[str, ...]

    def _mean(self, key: str) -> float | None:
        values = [row[key] for row in self.rows if row[key] is not None]
        return fmean(values) if values else None

    @property
    def error(self) -> float | None:
        return self._mean("error")

    @property
    def kendall_tau(self) -> float | None:
        return self._mean("kendall_tau")

    @property
    def rbo(self) -> float | None:
        return self._mean("rbo")

    @property
    def hit(self) -> float | None:
        return self._mean("hit")

    def to_dict(self) -> dict[str, Any]:
        """The means, as the last line of ``--json``."""
        return {
            "rows": len(self.rows),
            **{key: self._mean(key) for key in (*_MEASURES, "rbo_least_first")},
            "warnings": list(self.warnings),
        }

    def _lines(self) -> Iterator[str]:
        yield f"Means over {plural(len(self.rows), 'row')}:"
        for key, title in _MEASURES.items():
            if (value := self._mean(key)) is not None:
                yield f"  {value:6.3f}  {title}"
        yield from (f"Warning: {warning}" for warning in self.warnings)

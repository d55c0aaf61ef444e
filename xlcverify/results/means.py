"""Mean FFA over many rows, by predicted class, in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from xlcverify.results.attribution import Attribution, bars
from xlcverify.support.text import literal, plural


class MeanFfa:
    """Rows without an FFA are left out, and those with an inexact one are counted apart."""

    def __init__(self, *, weighted: bool = False) -> None:
        self._key = "wffa" if weighted else "ffa"
        self._rows: Counter[str] = Counter()
        self._inexact: Counter[str] = Counter()
        self._sums: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )

    def add(self, result: object) -> None:
        if isinstance(result, Attribution) and (values := getattr(result, self._key)) is not None:
            self._rows[result.prediction] += 1
            self._inexact[result.prediction] += not result.exact
            sums = self._sums[result.prediction]
            for name, value in values.items():
                sums[name] += value

    def by_class(self) -> dict[str, dict[str, float]]:
        return {
            label: {name: total / rows for name, total in self._sums[label].items()}
            for label, rows in sorted(self._rows.items())
        }

    def records(self) -> Iterator[dict[str, Any]]:
        for label, means in self.by_class().items():
            yield {
                "prediction": label,
                "rows": self._rows[label],
                "inexact": self._inexact[label],
                self._key: means,
            }

    def lines(self) -> Iterator[str]:
        for label, means in self.by_class().items():
            inexact = f" ({self._inexact[label]:,} not exact)" if self._inexact[label] else ""
            rows = plural(self._rows[label], "row")
            yield f"Mean {self._key.upper()} over {rows} predicted {literal(label)}{inexact}:"
            yield from bars(means)
            yield ""

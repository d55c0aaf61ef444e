"""The results of a whole table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, overload

from xlcverify.claims.verdicts import Verdict, exit_code
from xlcverify.results.base import Printable, R, RowError
from xlcverify.results.means import MeanFfa
from xlcverify.support.text import plural


def totals(verdicts: Mapping[Verdict, int], noun: str = "row") -> str:
    order: Iterable[Verdict] = ("certified", "unchecked", "inconclusive", "refuted", "error")
    parts = [f"{verdicts[verdict]:,} {verdict}" for verdict in order if verdicts.get(verdict)]
    return f"{plural(sum(verdicts.values()), noun)}: {', '.join(parts)}".removesuffix(": ")


class Results(Printable, Sequence[R | RowError], Generic[R]):
    """One result per row of a table, in its order."""

    _noun = "row"

    def __init__(self, results: Iterable[R | RowError]) -> None:
        self._results = tuple(results)

    @overload
    def __getitem__(self, index: int) -> R | RowError: ...
    @overload
    def __getitem__(self, index: slice) -> "Results[R]": ...
    def __getitem__(self, index: int | slice) -> "R | RowError | Results[R]":
        return Results(self._results[index]) if isinstance(index, slice) else self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    @property
    def verdicts(self) -> Counter[Verdict]:
        """How many rows have each verdict."""
        return Counter(result.verdict for result in self._results)

    @property
    def certified(self) -> bool:
        """True only if there are rows, and every one is certified."""
        return set(self.verdicts) == {"certified"}

    @property
    def exit_code(self) -> int:
        """What the command would exit with."""
        return exit_code(self.verdicts)

    def mean_ffa(self, *, weighted: bool = False) -> dict[str, dict[str, float]]:
        """For each predicted class, each feature's mean FFA (or WFFA) over the rows that have one."""
        means = MeanFfa(weighted=weighted)
        for result in self._results:
            means.add(result)
        return means.by_class()

    def to_dicts(self) -> list[dict[str, Any]]:
        return [result.to_dict() for result in self._results]

    def _lines(self) -> Iterator[str]:
        for result in self._results[:5]:
            yield f"{result}\n"
        if len(self) > 5:
            yield f"... ({len(self) - 5:,} more)\n"
        yield totals(self.verdicts, self._noun)

"""The results of a whole table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, overload

from xlcverify.claims.verdicts import Verdict, exit_code
from xlcverify.results.base import J, Judged, Printable, Result, RowError
from xlcverify.results.batch import Batch, Joined
from xlcverify.results.means import MeanFfa
from xlcverify.support.text import plural

if TYPE_CHECKING:
    import pandas as pd

    from xlcverify.results.flat import Layout


@dataclass
class Tally:
    """How a run went, in constant memory. ``policies`` counts the rows that have each status."""

    verdicts: Counter[Verdict] = field(default_factory=Counter)
    policies: Counter[str] = field(default_factory=Counter)
    standings: set[Verdict] = field(default_factory=set)

    @classmethod
    def of(cls, results: Iterable[Judged | RowError | Batch[Any]]) -> "Tally":
        tally = cls()
        for result in results:
            tally.add(result)
        return tally

    def add(self, result: Judged | RowError | Batch[Any]) -> None:
        if isinstance(result, Batch):
            self.verdicts["unchecked"] += len(result)
            self.standings.add("unchecked")
            return
        self.verdicts[result.verdict] += 1
        self.standings.add(result._standing)
        if isinstance(result, Result) and result.policies:
            self.policies.update({ruling["status"] for ruling in result.policies})

    def totals(self, noun: str) -> str:
        order: Iterable[Verdict] = ("certified", "unchecked", "inconclusive", "refuted", "error")
        counts = self.verdicts
        parts = [f"{counts[verdict]:,} {verdict}" for verdict in order if counts[verdict]]
        return f"{plural(counts.total(), noun)}: {', '.join(parts)}".removesuffix(": ")

    def policy_failures(self) -> list[str]:
        statuses = [status for status in ("breached", "undecided") if self.policies[status]]
        return [f"{status} on {plural(self.policies[status], 'row')}" for status in statuses]

    def policy_totals(self) -> str:
        outcomes = self.policy_failures()
        if unread := self.verdicts["error"]:
            outcomes.append(f"undecided on {plural(unread, 'row')} that could not be read")
        return f"Policies: {', '.join(outcomes) or 'kept on every row'}"


class Results(Printable, Sequence[J | RowError], Generic[J]):
    """One result per row of a table, or per property of a model, in their order."""

    _noun = "row"

    def __init__(
        self, results: Iterable[J | RowError | Batch[J]], *, _layout: "Layout | None" = None
    ) -> None:
        self._results: Joined[J | RowError] = Joined(results)
        self._layout = _layout

    @overload
    def __getitem__(self, index: int) -> J | RowError: ...
    @overload
    def __getitem__(self, index: slice) -> "Results[J]": ...
    def __getitem__(self, index: int | slice) -> "J | RowError | Results[J]":
        if isinstance(index, slice):
            chosen = (self._results[place] for place in range(len(self))[index])
            return Results(chosen, _layout=self._layout)
        return self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    @property
    def verdicts(self) -> Counter[Verdict]:
        """How many rows have each verdict."""
        return Tally.of(self._results.parts).verdicts

    @property
    def certified(self) -> bool:
        """True only if there are rows, and every one is certified."""
        return set(self.verdicts) == {"certified"}

    @property
    def exit_code(self) -> int:
        """What the command would exit with. A policy that is not kept counts here."""
        return exit_code(Tally.of(self._results.parts).standings)

    def mean_ffa(self, *, weighted: bool = False) -> dict[str, dict[str, float]]:
        """For each predicted class, each feature's mean FFA (or WFFA) over the rows that have one."""
        means = MeanFfa(weighted=weighted)
        for result in self:
            if isinstance(result, Result | RowError):
                means.add(result)
        return means.by_class()

    def to_dicts(self) -> list[dict[str, Any]]:
        return [result.to_dict() for result in self._results.fresh()]

    def to_frame(self) -> "pd.DataFrame":
        """A line for each result, with the columns of the run's export."""
        from xlcverify.results.frames import results_frame

        return results_frame(self._results.parts, self._layout)

    def _lines(self) -> Iterator[str]:
        for result in self[:5]:
            yield f"{result}\n"
        if len(self) > 5:
            yield f"... ({len(self) - 5:,} more)\n"
        tally = Tally.of(self._results.parts)
        yield tally.totals(self._noun)
        if tally.policies:
            yield tally.policy_totals()

"""What the user's rows say of a property: which it covers, and at which it fails."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xlcverify.engine.properties.boxes import Box
from xlcverify.engine.properties.examples import Found
from xlcverify.engine.properties.given_rows import RowSearch
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import System
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.text import plural
from xlcverify.tasks.prove.data import Data, DataRow, data_rows


class Failure(NamedTuple):
    row: DataRow
    found: Found


@dataclass
class Survey:
    total: int = 0
    examined: int = 0
    covered: list[DataRow] = field(default_factory=list)
    outside: list[DataRow] = field(default_factory=list)
    unread: list[DataRow] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def warnings(self) -> Iterator[str]:
        if self.unread:
            yield (
                f"{plural(len(self.unread), 'row')} of the data could not be read, "
                f"first: {self.unread[0].error}"
            )
        if self.outside:
            yield (
                f"the domain does not hold {plural(len(self.outside), 'row')} of the data, first "
                f"row {self.outside[0].number}, so nothing is claimed of such rows; widen the bounds to cover them"
            )
        if self.examined < self.total:
            yield (
                f"the budget allowed only the first {self.examined:,} of the data's "
                f"{plural(self.total, 'row')} to be examined; raise --timeout for the rest"
            )


def survey_of(
    space: Space, data: Data, systems: Sequence[System], ordinary: Box, budget: Budget
) -> Survey:
    """With no systems, no failure is sought."""
    survey = Survey(total=len(data[space.sides[0].stored]))
    known: dict[tuple[object, ...], Found | None] = {}
    finder = RowSearch(systems, ordinary) if systems else None
    try:
        for row in data_rows(space, data):
            budget.check()
            if row.point is None:
                survey.unread += [row] if row.error else []
                survey.outside += [row] if row.is_outside else []
            else:
                if finder is not None:
                    key = tuple(row.point.values())
                    if key not in known:
                        known[key] = finder.counterexample_at(row.point, budget)
                    if found := known[key]:
                        survey.failures.append(Failure(row, found))
                survey.covered.append(row)
            survey.examined += 1
    except OutOfBudgetError:
        pass
    return survey

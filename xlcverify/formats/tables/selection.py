"""Choosing rows by number: ``1-10,25``."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError
from xlcverify.support.text import plural, quoted


class Selection:
    def __init__(self, text: str) -> None:
        self._spans: list[tuple[int, float]] = []
        for part in text.split(","):
            match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:(-)\s*([0-9]{1,18})?\s*)?", part)
            first = int(match[1]) if match else 0
            last = (int(match[3]) if match[3] else math.inf) if match and match[2] else first
            if not 1 <= first <= last:
                raise InputError(
                    f"--rows (selection in Python): cannot read {quoted(part)}; "
                    "rows count from 1, as in 1-10,25 or 100-"
                )
            self._spans.append((first, last))

    def count_among(self, total: int) -> int:
        """How many it takes of a table that has this many rows."""
        count = reached = 0
        for first, last in sorted(self._spans):
            end = int(min(last, total))
            count += max(0, end - max(first - 1, reached))
            reached = max(reached, end)
        return count

    def apply(self, rows: Iterable[RawRow]) -> Iterator[RawRow]:
        """A range may run past the table's end, but one that starts past it is an error."""
        end, seen = max(last for _, last in self._spans), 0
        for row in rows:
            seen = row.number
            if any(first <= seen <= last for first, last in self._spans):
                yield row
            if seen >= end:
                return
        if beyond := [first for first, _ in self._spans if first > seen]:
            raise InputError(
                f"--rows (selection in Python) asks for row {min(beyond)}, "
                f"and the table has {plural(seen, 'row')}; lower it"
            )


def as_ranges(numbers: Iterable[int]) -> str:
    """Ascending row numbers, as a selection would spell them."""
    runs = (
        [n for _, n in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)

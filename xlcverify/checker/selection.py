"""Sets of row numbers, as `--rows 1-10,25,100-` spells them. The first row is 1."""

from __future__ import annotations

import re
from math import inf

from xlcverify.checker.findings import MALFORMED, Finding, need

SPAN = re.compile(r"\s*(?P<first>[0-9]{1,18})\s*(?:(?P<dash>-)\s*(?P<last>[0-9]{1,18})?\s*)?")
MOST_SPANS_SHOWN = 12


class Selection:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [read_span(part) for part in text.split(",")]
        self.end = max(last for _, last in self.spans)

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.spans)


def read_span(text: str) -> tuple[int, float]:
    match = SPAN.fullmatch(text)
    if match is None:
        raise Finding(MALFORMED, f"selection: {text} is not a row or a range of rows")
    first = int(match["first"])
    last: float = first
    if match["dash"]:
        last = int(match["last"]) if match["last"] else inf
    need(1 <= first <= last, f"selection: {text} is not a row or a range of rows", MALFORMED)
    return first, last


class RowNumbers:
    """Ascending row numbers, to be shown. Only the first few ranges are kept."""

    def __init__(self) -> None:
        self.count = 0
        self.spans: list[range] = []

    def add(self, number: int) -> None:
        self.count += 1
        if self.spans and self.spans[-1].stop == number:
            self.spans[-1] = range(self.spans[-1].start, number + 1)
        elif len(self.spans) < MOST_SPANS_SHOWN:
            self.spans.append(range(number, number + 1))

    def __str__(self) -> str:
        parts = [f"{span[0]}-{span[-1]}" if len(span) > 1 else f"{span[0]}" for span in self.spans]
        if sum(map(len, self.spans)) < self.count:
            parts.append("...")
        noun = "row" if self.count == 1 else "rows"
        return f"{self.count} {noun} ({','.join(parts)})"

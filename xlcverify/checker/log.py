"""Collecting the findings. A bundle is accepted only if there is none at all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from xlcverify.checker.effort import BeyondLimit
from xlcverify.checker.findings import FINDING_NAMES, finding_from

MOST_SHOWN = 20  # Of each kind of finding.
MOST_WIDTH = 400


class Log:
    """`place` is what is being checked, so that any failure can say where it was."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self.write = write
        self.place = "manifest.json"
        self.counts: Counter[int] = Counter()
        self.efforts: list[int] = []

    def note(self, text: str) -> None:
        """A bundle's own text is escaped, so that it cannot forge a line or steer a terminal."""
        self.write(text[:MOST_WIDTH].encode("unicode_escape").decode())

    def note_in_full(self, text: str) -> None:
        """For text whose end may change its meaning. It goes on over further lines."""
        for start in range(0, len(text), MOST_WIDTH - 4):
            self.note(("... " if start else "") + text[start : start + MOST_WIDTH - 4])

    def add(self, error: Exception) -> None:
        finding = finding_from(error)
        self.counts[finding.code] += 1
        if isinstance(finding, BeyondLimit):
            self.efforts.append(finding.effort)
        if self.counts[finding.code] <= MOST_SHOWN:
            self.note(f"{FINDING_NAMES[finding.code]}: {self.place}: {finding.reason}")

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Any failure inside becomes a finding, and the checking goes on after it."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self.add(error)

    def conclude(self) -> int:
        """Writes the last line, and returns the exit code."""
        if not self.counts:
            self.note("ACCEPTED: every claim is confirmed")
            return 0
        if len(self.efforts) > 1:
            self.note(f"for all that was beyond the limits, try --effort {max(self.efforts)}")
        totals = [f"{self.counts[code]} {FINDING_NAMES[code]}" for code in sorted(self.counts)]
        self.note(f"NOT ACCEPTED: {', '.join(totals)}")
        return min(self.counts)

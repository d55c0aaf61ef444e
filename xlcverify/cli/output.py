"""Printing results as they arrive: text or JSON Lines on stdout, progress and errors on stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from xlcverify.claims.policies import problems
from xlcverify.claims.verdicts import exit_code
from xlcverify.cli.progress import progress
from xlcverify.cli.streams import complain, say, say_in_pieces
from xlcverify.results.base import Judged, Result, RowError
from xlcverify.results.batch import Batch
from xlcverify.results.collection import Tally
from xlcverify.results.json_text import json_pieces
from xlcverify.results.means import MeanFfa
from xlcverify.support.text import escaped

if TYPE_CHECKING:
    from xlcverify.running.pipeline import Run

_COLOURS = {"certified": 32, "unchecked": 36, "inconclusive": 33, "refuted": 31}


def coloured(result: Judged) -> str:
    title, *body = str(result).split("\n")
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        mark = f"[{result.verdict}]"
        title = f"{title.removesuffix(mark)}\x1b[1;{_COLOURS[result.verdict]}m{mark}\x1b[0m"
    return "\n".join([title, *body, ""])


@dataclass(frozen=True)
class Printer:
    """With ``means``, rows are summed and not shown. ``for_reading`` edits what is shown as text."""

    as_json: bool = False
    quiet: bool = False
    noun: str = "row"
    means: MeanFfa | None = None
    for_reading: Callable[[Iterable[Any]], Iterable[Any]] = iter
    left_out: Callable[[], int] = lambda: 0  # How many rows so far were read and gave no result.

    def show(self, run: "Run[Any]") -> int:
        """Start the run, print its results and their totals, and return the exit code."""
        tally = Tally()
        with (
            run.started_in_parts() as results,
            progress(f"{self.noun}s", run.total, self.left_out) as meter,
        ):
            for place, result in enumerate(results if self.as_json else self.for_reading(results)):
                tally.add(result)
                if isinstance(result, Batch):
                    meter.advance(len(result))
                    self._show_batch(result)
                else:
                    meter.advance()
                    self._show_result(result, is_kept=place < run.kept)
        if self.means is not None:
            self._show_means(self.means)
        if not self.as_json:
            say(tally.totals(self.noun))
            if run.has_policies:
                say(tally.policy_totals())
            if run.bundle is not None:
                say(f"Report: {escaped(str(run.bundle.folder / 'report.html'))}")
        # A table without rows is refused, so there are no results only if all were left out.
        return exit_code(tally.standings) if tally.standings else 0

    def note(self, text: str) -> None:
        """A last remark, which must not get among the records."""
        (complain if self.as_json else say)(text)

    def _show_batch(self, batch: Batch[Result]) -> None:
        if self.as_json:
            say("\n".join(json.dumps(result.to_dict()) for result in batch))
        elif texts := list(map(coloured, batch.with_warnings() if self.quiet else batch)):
            say("\n".join(texts))

    def _show_result(self, result: Result | RowError, *, is_kept: bool) -> None:
        if isinstance(result, RowError):
            complain(f"error: {result.error}")
        if self.means is not None:
            self.means.add(result)
            for warning in result.warnings if isinstance(result, Result) else ():
                complain(f"warning: row {result.row}: {warning}")
        elif self.as_json:
            say_in_pieces(json_pieces(result))
        elif isinstance(result, RowError):
            return
        elif is_kept:  # The earlier run showed it whole.
            if lines := problems(result.to_dict()):
                say("\n  ".join([f"Row {result.row}  [{result.verdict}]", *lines]) + "\n")
        elif not self.quiet or result.warnings or exit_code([result._standing]):
            say(coloured(result))

    def _show_means(self, means: MeanFfa) -> None:
        for line in map(json.dumps, means.records()) if self.as_json else means.lines():
            say(line)

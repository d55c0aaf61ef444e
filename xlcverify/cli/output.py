"""Writing results as they arrive: text or JSON Lines on stdout, progress and errors on stderr."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from xlcverify.claims import policies as gates
from xlcverify.claims.verdicts import Verdict, exit_code
from xlcverify.cli.options import RowArguments
from xlcverify.cli.streams import complain, progress, say
from xlcverify.results.base import Result, RowError
from xlcverify.results.collection import Tally
from xlcverify.results.means import MeanFfa
from xlcverify.running.runner import run
from xlcverify.support.text import plural
from xlcverify.tasks.case import Case
from xlcverify.tasks.job import Job

if TYPE_CHECKING:
    from xlcverify.results.flat import Layout

_COLOURS = {"certified": 32, "unchecked": 36, "inconclusive": 33, "refuted": 31}


def _text(result: Result, more: Iterable[str]) -> str:
    title, *body = str(result).split("\n")
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        mark = f"[{result.verdict}]"
        title = f"{title.removesuffix(mark)}\x1b[1;{_COLOURS[result.verdict]}m{mark}\x1b[0m"
    return "\n".join([title, *body, *(f"  {line}" for line in more), ""])


def _record(result: Result | RowError, *, whole: bool) -> dict[str, Any]:
    """Listing every explanation by name is dear, and plain text needs only the verdict."""
    if whole or isinstance(result, RowError):
        return result.to_dict()
    return {"row": result.row, "verdict": result.verdict}


@dataclass
class Output:
    """``shares`` names the attribution, if any, that an export has a column per feature for."""

    as_json: bool = False
    quiet: bool = False
    noun: str = "row"
    names: Sequence[str] = ()
    export: str | None = None
    shares: str | None = None
    layout: "Layout | None" = None
    junit: str | None = None
    junit_errors: Sequence[dict[str, Any]] = ()
    means: MeanFfa | None = None
    gate: gates.Gate = field(default_factory=gates.Gate)

    @classmethod
    def of(cls, shared: RowArguments, **more: Any) -> Self:
        return cls(
            shared.json,
            shared.quiet,
            names=shared.loaded.feature_names,
            export=shared.export,
            **more,
        )

    def _show(self, result: Result | RowError | None, record: dict[str, Any]) -> None:
        """A row that an earlier run finished has a record and no result."""
        if "error" in record:
            complain(f"error: {record['error']}")
        if self.means is not None:
            self.means.add(result)
            for warning in result.warnings if isinstance(result, Result) else ():
                complain(f"warning: row {record['row']}: {warning}")
        elif self.as_json:
            say(json.dumps(record))
        elif isinstance(result, Result):
            if not self.quiet or result.warnings or exit_code([gates.standing(record)]):
                say(_text(result, gates.policy_lines(record)))
        elif result is None and "error" not in record and (lines := gates.problems(record)):
            say("\n  ".join([f"Row {record['row']}  [{record['verdict']}]", *lines]) + "\n")

    def emit(
        self, results: Iterable[Result | RowError], earlier: Iterable[dict[str, Any]] = ()
    ) -> int:
        """Write each result, then the totals, and return the exit code."""
        verdicts: Counter[Verdict] = Counter()
        standings: set[Verdict] = set()
        policies: Counter[str] = Counter()
        has_policies = self.gate != gates.Gate()
        whole = bool(self.as_json or self.junit or has_policies)
        with ExitStack() as stack:
            if self.export:
                from xlcverify.formats.tables.export import table_writer
                from xlcverify.results.flat import plain_layout

                write = stack.enter_context(table_writer(self.export))
                layout = self.layout or plain_layout(self.names, self.shares)
                write(layout.header)
            if self.junit:
                from xlcverify.formats.junit import junit_writer

                report = stack.enter_context(junit_writer(self.junit))
                for record in self.junit_errors:
                    report(record, "inconclusive", gates.problems(record))
            advance = stack.enter_context(progress(f"{self.noun}s"))
            fresh = ((result, _record(result, whole=whole)) for result in results)
            for result, record in chain(((None, record) for record in earlier), fresh):
                if has_policies and "error" not in record:
                    record["policies"] = self.gate.rulings(record)
                    policies.update({ruling["status"] for ruling in record["policies"]})
                verdicts[record.get("verdict", "error")] += 1
                standings.add(standing := gates.standing(record))
                if self.export and result is not None:
                    write(layout.line(result))
                if self.junit:
                    report(record, standing, gates.problems(record))
                advance()
                self._show(result, record)
        if self.means is not None:
            for line in (
                map(json.dumps, self.means.records()) if self.as_json else self.means.lines()
            ):
                say(line)
        if not self.as_json:
            say(Tally(verdicts).totals(self.noun))
            if has_policies:
                failed = [
                    f"{status} on {plural(policies[status], 'row')}"
                    for status in ("breached", "undecided")
                    if policies[status]
                ]
                say(f"Policies: {', '.join(failed) or 'kept on every row that was read'}")
        return exit_code(standings)


def run_task(
    task: Callable[[Case], Result], shared: RowArguments, *, check: bool = True, **more: Any
) -> int:
    job = Job(shared.loaded, task, shared.settings(check=check))
    with closing(run(job, shared.read(), shared.jobs, shared.scheduler)) as results:
        return Output.of(shared, **more).emit(results)

"""Writing results as they arrive: text or JSON Lines on stdout, progress and errors on stderr."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing

from xlcverify.audit.case import Case
from xlcverify.audit.runner import Job, run
from xlcverify.cli.options import RowArguments, require_apart
from xlcverify.cli.streams import complain, progress, say
from xlcverify.model.verdicts import Verdict, exit_code
from xlcverify.results.base import Result, RowError
from xlcverify.results.collection import totals
from xlcverify.results.means import MeanFfa

_COLOURS: dict[Verdict, int] = {
    "certified": 32,
    "unchecked": 36,
    "inconclusive": 33,
    "refuted": 31,
    "error": 31,
}


def emit(
    results: Iterable[Result | RowError],
    *,
    as_json: bool = False,
    quiet: bool = False,
    noun: str = "row",
    means: MeanFfa | None = None,
) -> int:
    """Write each result, then the totals, and return the exit code."""
    verdicts: Counter[Verdict] = Counter()
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    with progress(f"{noun}s") as advance:
        for result in results:
            verdict = result.verdict
            verdicts[verdict] += 1
            advance()
            if isinstance(result, RowError):
                complain(f"error: {result.error}")
            if means is not None:
                means.add(result)
                for warning in result.warnings if isinstance(result, Result) else ():
                    complain(f"warning: row {result.row}: {warning}")
            elif as_json:
                say(json.dumps(result.to_dict()))
            elif isinstance(result, Result) and not (
                quiet and not exit_code([verdict]) and not result.warnings
            ):
                text = str(result)
                if coloured:
                    title, newline, body = text.partition("\n")
                    title = (
                        title.removesuffix(f"[{verdict}]")
                        + f"\x1b[1;{_COLOURS[verdict]}m[{verdict}]\x1b[0m"
                    )
                    text = title + newline + body
                say(f"{text}\n")
    if means is not None:
        for line in map(json.dumps, means.records()) if as_json else means.lines():
            say(line)
    if not as_json:
        say(totals(verdicts, noun))
    return exit_code(verdicts)


def _exported(
    results: Iterable[Result | RowError], shared: RowArguments, shares: str | None
) -> Generator[Result | RowError, None, None]:
    if shared.export is None:
        yield from results
        return
    from xlcverify.formats.export import table_writer
    from xlcverify.results import flat

    require_apart(shared.export, shared.model, shared.table)
    with table_writer(shared.export) as write:
        write(flat.header(shared.loaded.feature_names, shares))
        for result in results:
            write(flat.line(result, shares))
            yield result


def run_task(
    task: Callable[[Case], Result],
    shared: RowArguments,
    *,
    check: bool = True,
    means: MeanFfa | None = None,
    shares: str | None = None,
) -> int:
    """``shares`` names the attribution, if any, that an export has a column per feature for."""
    job = Job(shared.loaded, task, shared.settings(check=check))
    with (
        closing(run(job, shared.read(), shared.jobs)) as results,
        closing(_exported(results, shared, shares)) as exported,
    ):
        return emit(exported, as_json=shared.json, quiet=shared.quiet, means=means)

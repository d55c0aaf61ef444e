"""Writing results as they arrive: text or JSON Lines on stdout, progress and errors on stderr."""

import codecs
import io
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from xlcverify.audit.case import Case
from xlcverify.audit.runner import Job, run
from xlcverify.cli.options import RowArguments
from xlcverify.model.text import escaped
from xlcverify.model.verdicts import Verdict, exit_code
from xlcverify.results.base import Result, RowError, totals

_COLOURS: dict[Verdict, int] = {
    "certified": 32,
    "unchecked": 36,
    "inconclusive": 33,
    "refuted": 31,
    "error": 31,
}


def _plain_bars(error: UnicodeError) -> tuple[str | bytes, int]:
    if isinstance(error, UnicodeEncodeError) and set(error.object[error.start : error.end]) == {
        "█"
    }:
        return "#" * (error.end - error.start), error.end
    return codecs.backslashreplace_errors(error)


def prepare_streams() -> None:
    """A terminal that lacks a character shows a stand-in, and the run goes on."""
    codecs.register_error("xlcverify-plain", _plain_bars)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="xlcverify-plain")


def say(text: object = "") -> None:
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


def complain(text: str) -> None:
    sys.stderr.write(f"xlcverify: {escaped(text)}\n")


@contextmanager
def progress(noun: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A bar on stderr if that is a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), f"{{task.completed:,.0f}} {noun}", TimeElapsedColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


def emit(
    results: Iterable[Result | RowError],
    *,
    as_json: bool = False,
    quiet: bool = False,
    noun: str = "row",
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
            if as_json:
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
    if not as_json:
        say(totals(verdicts, noun))
    return exit_code(verdicts)


def run_task(task: Callable[[Case], Result], shared: RowArguments, *, check: bool = True) -> int:
    model = shared.load()
    job = Job(model, task, shared.settings(check=check))
    with closing(run(job, shared.read(model), shared.jobs)) as results:
        return emit(results, as_json=shared.json, quiet=shared.quiet)

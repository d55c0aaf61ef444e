"""Standard output and standard error."""

import codecs
import io
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from xlcverify.support.errors import InputError
from xlcverify.support.text import escaped


def _plain_bars(error: UnicodeError) -> tuple[str | bytes, int]:
    if isinstance(error, UnicodeEncodeError) and set(error.object[error.start : error.end]) == {
        "█"
    }:
        return "#" * (error.end - error.start), error.end
    return codecs.backslashreplace_errors(error)


class _Notices(logging.Handler):
    """What the library says while it waits."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def prepare_streams() -> None:
    """A terminal that lacks a character shows a stand-in, and the run goes on."""
    codecs.register_error("xlcverify-plain", _plain_bars)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="xlcverify-plain")
    logging.getLogger("xlcverify").handlers = [_Notices()]
    # Dask logs tracebacks for a lost scheduler and for waits that it gave up. The run names the cause in one line.
    for name in ("distributed.client", "asyncio"):
        logging.getLogger(name).disabled = True


def drop_output() -> None:
    """Keep Python from failing again on the same stream as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(text: object = "") -> None:
    try:
        sys.stdout.write(f"{text}\n")
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        drop_output()
        raise InputError(
            f"standard output: cannot write it ({error.strerror or error}); "
            "check where it goes, and the free space there"
        ) from None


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

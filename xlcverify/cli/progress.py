"""How far a run has come, on stderr: a bar on a terminal, and occasional plain lines in a log."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from time import monotonic
from typing import NamedTuple

from xlcverify.cli.streams import complain

_SECONDS_BETWEEN_LINES = 30
_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_OF_PACE = 120


class _Mark(NamedTuple):
    time: float
    done: int


class _Reading(NamedTuple):
    done: int
    total: int | None
    text: str


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


class Meter:
    """``total`` may be an estimate, and is asked for only once there is something to show.

    ``left_out`` counts the items that were dealt with and gave no result.
    """

    def __init__(
        self, noun: str, total: Callable[[], int | None], left_out: Callable[[], int]
    ) -> None:
        self._noun, self._total, self._left_out = noun, cache(total), left_out
        self._advanced = 0
        self.start = monotonic()
        self._marks = deque([_Mark(self.start, 0)])

    def advance(self, count: int = 1) -> None:
        self._advanced += count

    def _seconds_each(self, now: _Mark) -> float:
        """Of late, since a resumed run starts with rows that cost little."""
        self._marks.append(now)
        while now.time - self._marks[1].time >= _SECONDS_OF_PACE:
            self._marks.popleft()
        since = self._marks[0] if self._marks[0].done < now.done else _Mark(self.start, 0)
        return (now.time - since.time) / (now.done - since.done)

    def read(self) -> _Reading:
        now = _Mark(monotonic(), self._advanced + self._left_out())
        done, total, elapsed = now.done, self._total(), _duration(now.time - self.start)
        if total is None or done > total:
            return _Reading(done, None, f"{done:,} {self._noun} in {elapsed}")
        text = f"{done:,} of {total:,} {self._noun} in {elapsed}"
        if 0 < done < total:
            text += f", about {_duration((total - done) * self._seconds_each(now))} left"
        return _Reading(done, total, text)


@contextmanager
def _bar(meter: Meter) -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def drawn() -> Table:
        reading, line = meter.read(), Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(reading.total, reading.done, width=20), reading.text)
        return line

    console = Console(stderr=True, soft_wrap=True)
    with Live(
        console=console, get_renderable=drawn, transient=True, redirect_stdout=sys.stdout.isatty()
    ):
        yield


@contextmanager
def _plain_lines(meter: Meter) -> Iterator[None]:
    """A thread writes them, so that a log shows life during one slow row too."""
    ended = threading.Event()

    def watch() -> None:
        last = meter.start
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            if (now := monotonic()) - last >= _SECONDS_BETWEEN_LINES:
                last = now
                with suppress(OSError):  # A log that is closed or full does not stop the run.
                    complain(meter.read().text)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


@contextmanager
def progress(
    noun: str, total: Callable[[], int | None], left_out: Callable[[], int] = lambda: 0
) -> Iterator[Meter]:
    """Shows the meter for as long as the block runs."""
    meter = Meter(noun, total, left_out)
    with _bar(meter) if sys.stderr.isatty() else _plain_lines(meter):
        yield meter

"""A worker process whose hangs and deaths are findings, and cost only that process."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any, TypeVar

from xlcverify.running.workers import start_worker

_T = TypeVar("_T")
_START_SECONDS = 300


class HangError(Exception):
    """The call did not return in time."""


class DeathError(Exception):
    """The process ended."""


def _start(parent: int) -> None:
    start_worker(parent)
    os.dup2(
        os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
    )  # A target's prints are not ours.


class Sandbox:
    """``prepare`` runs once in each new process, so that imports do not count against a timeout."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._prepare = prepare
        self._pool: Any = None
        self._closed = False
        self._lock = threading.Lock()  # One thread calls, and another may close.

    def _submit(self, function: Callable[..., _T], *arguments: object) -> Future[_T]:
        from loky import ProcessPoolExecutor

        with self._lock:
            if self._closed:
                raise CancelledError
            self._pool = self._pool or ProcessPoolExecutor(
                1, initializer=_start, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
            )
            future: Future[_T] = self._pool.submit(function, *arguments)
            return future

    def call(self, seconds: float | None, function: Callable[..., _T], *arguments: object) -> _T:
        try:
            if self._pool is None:
                self._submit(self._prepare).result(_START_SECONDS)
            return self._submit(function, *arguments).result(seconds)
        except TimeoutError:
            self._stop()
            raise HangError(f"no answer in {seconds or _START_SECONDS:g} s") from None
        except BrokenExecutor:
            self._stop()
            raise DeathError("the process died") from None

    def _stop(self) -> None:
        with self._lock:
            if self._pool is not None:
                self._pool.shutdown(kill_workers=True)
            self._pool = None

    def close(self) -> None:
        self._closed = True
        self._stop()


def let_queues_end() -> None:
    """A closed pool's daemon thread frees its semaphores, and loky warns if Python exits under it."""
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(0.2)

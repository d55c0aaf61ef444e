"""A worker process whose hangs and deaths are findings, and cost only that process."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from xlcverify.audit.workers import start_worker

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

    def call(self, seconds: float | None, function: Callable[..., _T], *arguments: object) -> _T:
        from loky import ProcessPoolExecutor

        if self._closed:
            raise DeathError("the campaign has ended")
        try:
            if (pool := self._pool) is None:
                pool = self._pool = ProcessPoolExecutor(
                    1,
                    initializer=_start,
                    initargs=(os.getpid(),),
                    env={"OPENBLAS_NUM_THREADS": "1"},
                )
                pool.submit(self._prepare).result(_START_SECONDS)
            return pool.submit(function, *arguments).result(seconds)  # type: ignore[no-any-return]
        except TimeoutError:
            self._stop()
            raise HangError(f"no answer in {seconds or _START_SECONDS:g} s") from None
        except BrokenExecutor:
            self._stop()
            raise DeathError("the process died") from None

    def _stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)

    def close(self) -> None:
        self._closed = True
        self._stop()

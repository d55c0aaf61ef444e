"""An ordered, bounded map over worker processes.

Only a few chunks are in flight, so memory does not grow with the input. Chunks grow until one
takes about a tenth of a second; that changes when work is done, and never what is done.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from itertools import islice
from typing import Any, TypeVar

from xlcverify.model.errors import InputError

_T = TypeVar("_T")
_U = TypeVar("_U")
_CHUNK_SECONDS = 0.1
_LARGEST_CHUNK = 256

_installed: list[Callable[[Any], Any]] = []


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _start_worker(function: Callable[[Any], Any], parent: int) -> None:
    signal.signal(
        signal.SIGINT, signal.SIG_IGN
    )  # The parent gets Ctrl-C too, and ends the workers.
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _installed[:] = [function]


def _run_chunk(items: list[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return [_installed[0](item) for item in items], time.perf_counter() - start


def in_processes(
    function: Callable[[_T], _U], items: Iterable[_T], jobs: int
) -> Generator[_U, None, None]:
    """If reading the items fails, the results of those already read come before the error."""
    from loky import ProcessPoolExecutor  # Unlike multiprocessing, it needs no __main__ guard.

    pool = ProcessPoolExecutor(
        jobs,
        initializer=_start_worker,
        initargs=(function, os.getpid()),
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    source = iter(items)
    pending: deque[Future[tuple[list[_U], float]]] = deque()
    failure: InputError | None = None
    size, more = 1, True
    try:
        while more or pending:
            while more and len(pending) < 4 * jobs:
                chunk: list[_T] = []
                try:
                    chunk.extend(islice(source, size))
                except InputError as error:
                    failure = error
                more = len(chunk) == size and failure is None
                pending.append(pool.submit(_run_chunk, chunk))
            results, seconds = pending.popleft().result()
            fitting = int(_CHUNK_SECONDS * len(results) / (seconds + 1e-6))
            size = max(1, min(2 * size, fitting, _LARGEST_CHUNK))
            yield from results
    finally:
        pool.shutdown(kill_workers=True)
    if failure is not None:
        raise failure

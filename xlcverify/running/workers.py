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
from concurrent.futures import BrokenExecutor
from itertools import islice
from typing import Any, TypeVar

from xlcverify.support.errors import InputError

_T = TypeVar("_T")
_U = TypeVar("_U")
_CHUNK_SECONDS = 0.1
_LARGEST_CHUNK = 256

_installed: list[Callable[[Any], Any]] = []


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def start_worker(parent: int) -> None:
    """The parent gets Ctrl-C too, and ends its workers. If it is killed, they end themselves."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _install(function: Callable[[Any], Any], parent: int) -> None:
    start_worker(parent)
    _installed[:] = [function]


def run_chunk(function: Callable[[Any], Any] | None, items: list[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return list(map(function or _installed[0], items)), time.perf_counter() - start


def in_order(
    start: Callable[[list[_T]], Callable[[], Any]], items: Iterable[_T], workers: int
) -> Generator[Any, None, None]:
    """``start`` sets a chunk going, and returns the function that waits for its results.

    If reading the items fails, the results of those already read come before the error.
    """
    source, pending = iter(items), deque[Any]()
    failure: InputError | None = None
    size, more = 1, True
    while more or pending:
        while more and len(pending) < 4 * workers:
            chunk: list[_T] = []
            try:
                chunk.extend(islice(source, size))
            except InputError as error:
                failure = error
            more = len(chunk) == size and failure is None
            pending.append(start(chunk))
        wait = pending.popleft()
        results, seconds = wait()
        fitting = int(_CHUNK_SECONDS * len(results) / (seconds + 1e-6))
        size = max(1, min(2 * size, fitting, _LARGEST_CHUNK))
        yield from results
    if failure is not None:
        raise failure


def in_processes(
    function: Callable[[_T], _U], items: Iterable[_T], jobs: int
) -> Generator[_U, None, None]:
    from loky import ProcessPoolExecutor  # Unlike multiprocessing, it needs no __main__ guard.

    pool = ProcessPoolExecutor(
        jobs,
        initializer=_install,
        initargs=(function, os.getpid()),
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield from in_order(lambda chunk: pool.submit(run_chunk, None, chunk).result, items, jobs)
    except BrokenExecutor:
        raise ChildProcessError("a worker process died, perhaps for lack of memory") from None
    finally:
        # loky finds a worker's children with psutil. With neither that nor pgrep, it would hang.
        pool.shutdown(kill_workers=True)

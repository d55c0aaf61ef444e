"""An ordered, bounded map over worker processes or a Dask cluster.

Only a few chunks are in flight, so memory does not grow with the input. Chunks grow until one
takes about a tenth of a second; that changes when work is done, and never what is done.
"""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from xlcverify._version import __version__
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


def start_worker(parent: int) -> None:
    """The parent gets Ctrl-C too, and ends its workers. If it is killed, they end themselves."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _install(function: Callable[[Any], Any], parent: int) -> None:
    start_worker(parent)
    _installed[:] = [function]


def _run_chunk(function: Callable[[Any], Any] | None, items: list[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return list(map(function or _installed[0], items)), time.perf_counter() - start


def _in_order(
    submit: Callable[[list[_T]], Any], items: Iterable[_T], workers: int
) -> Generator[Any, None, None]:
    """If reading the items fails, the results of those already read come before the error."""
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
            pending.append(submit(chunk))
        results, seconds = pending.popleft().result()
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
        yield from _in_order(partial(pool.submit, _run_chunk, None), items, jobs)
    except BrokenExecutor:
        raise ChildProcessError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(kill_workers=True)


def _unpacked(packed: bytes, release: str) -> Any:
    if release != __version__:
        raise InputError(
            f"a worker has xlcverify {__version__}, and this is {release}; install the same release"
        )
    return pickle.loads(packed)


def on_dask(
    function: Callable[[_T], _U], items: Iterable[_T], address: str
) -> Generator[_U, None, None]:
    """The function is a task and not scattered data, so Dask can rebuild it when a worker dies."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            "a scheduler needs Dask; install xlcverify with its 'dask' extra"
        ) from None
    try:
        client = Client(address, set_as_default=False, timeout=20)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler ({error}); check its address") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(
                "the scheduler has no workers; start one with 'dask worker ADDRESS'"
            ) from None
        remote = client.submit(_unpacked, pickle.dumps(function), __version__, pure=False)
        submit = partial(client.submit, _run_chunk, remote, pure=False)
        try:
            yield from _in_order(submit, items, max(2, sum(client.nthreads().values())))
        except KilledWorker:
            raise ChildProcessError("the same rows killed several Dask workers") from None

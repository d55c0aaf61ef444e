"""The ordered map of ``workers`` on a Dask cluster, which may lose its workers or its scheduler."""

import logging
import pickle
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from xlcverify._version import __version__
from xlcverify.running.workers import in_order, run_chunk
from xlcverify.support.errors import InputError

_T = TypeVar("_T")
_U = TypeVar("_U")

WORKER_WAIT_SECONDS = 60
SCHEDULER_WAIT_SECONDS = 20
_POLL_SECONDS = 0.5

_log = logging.getLogger(__name__)


def _unpacked(packed: bytes, release: str) -> Any:
    if release != __version__:
        raise InputError(
            f"a worker has xlcverify {__version__}, and this is {release}; install the same release"
        )
    return pickle.loads(packed)


class _Cluster:
    """Every exchange with the scheduler goes through here, so that its loss is named as that."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address

    def _lost(self) -> ChildProcessError:
        return ChildProcessError(f"the Dask scheduler at {self._address} died or stopped answering")

    def _require_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def threads(self) -> int:
        self._require_connection()
        try:
            return int(sum(self._client.nthreads(callback_timeout=SCHEDULER_WAIT_SECONDS).values()))
        except (OSError, CancelledError):
            raise self._lost() from None

    def has_workers(self) -> bool:
        """If there are none it says so, and waits for one."""
        if self.threads():
            return True
        _log.warning(
            "the Dask scheduler has no workers; waiting up to %g s for one", WORKER_WAIT_SECONDS
        )
        end = time.monotonic() + WORKER_WAIT_SECONDS
        while time.monotonic() < end:
            time.sleep(_POLL_SECONDS)
            if self.threads():
                return True
        return False

    def submit(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._client.submit(function, *arguments, pure=False)
        except Exception:
            # Dask has no one error for a closed client, or for a task whose input was lost with it.
            self._require_connection()
            raise

    def result(self, future: Any) -> Any:
        """Waits for as long as there are workers, or were a short while ago."""
        from distributed import KilledWorker

        patience = _POLL_SECONDS
        while True:
            try:
                return future.result(timeout=patience)
            except KilledWorker:
                raise ChildProcessError("the same rows killed several Dask workers") from None
            except TimeoutError:
                if future.done():  # The limit covers the transfer too, and a result may be large.
                    patience *= 2
            except (OSError, CancelledError):
                raise self._lost() from None
            if not self.has_workers():
                raise ChildProcessError(
                    f"the Dask scheduler had no workers for {WORKER_WAIT_SECONDS:g} s"
                )


def on_dask(
    function: Callable[[_T], _U], items: Iterable[_T], address: str
) -> Generator[_U, None, None]:
    """The function is a task and not scattered data, so Dask can rebuild it when a worker dies."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "a scheduler needs Dask; install xlcverify with its 'dask' extra"
        ) from None
    try:
        client = Client(address, set_as_default=False, timeout=SCHEDULER_WAIT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler ({error}); check its address") from None
    try:
        cluster = _Cluster(client, address)
        if not cluster.has_workers():
            raise InputError("the scheduler has no workers; start one with 'dask worker ADDRESS'")
        remote = cluster.submit(_unpacked, pickle.dumps(function), __version__)

        def start(chunk: list[_T]) -> Callable[[], Any]:
            future = cluster.submit(run_chunk, remote, chunk)
            return lambda: cluster.result(future)

        yield from in_order(start, items, max(2, cluster.threads()))
    finally:
        with suppress(OSError):  # A scheduler that is gone cannot be told.
            client.close(timeout=5)

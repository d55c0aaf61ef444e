"""Applying a function to a stream of items, in this process or in several, in the items' order."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from xlcverify.support.errors import whole_number
from xlcverify.tasks.settings import Settings

_T = TypeVar("_T")
_U = TypeVar("_U")


def require_jobs(settings: Settings) -> int:
    return whole_number("the number of jobs", settings.jobs, 1, 1024)


def on_workers(
    function: Callable[[_T], _U], items: Iterable[_T], settings: Settings
) -> Generator[_U, None, None]:
    """No worker starts before the first result is asked for."""
    jobs = require_jobs(settings)
    if settings.scheduler is not None:
        from xlcverify.running.cluster import on_dask

        return on_dask(function, items, settings.scheduler)
    if jobs > 1:
        from xlcverify.running.workers import in_processes

        return in_processes(function, items, jobs)
    return (function(item) for item in items)

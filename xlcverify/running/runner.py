"""Running a task over a stream of rows, in this process or in several, in the rows' order."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from xlcverify.running.cluster import on_dask
from xlcverify.running.workers import in_processes
from xlcverify.support.errors import whole_number

_T = TypeVar("_T")
_U = TypeVar("_U")


def run(
    job: Callable[[_T], _U], items: Iterable[_T], jobs: int = 1, scheduler: str | None = None
) -> Generator[_U, None, None]:
    jobs = whole_number("the number of jobs", jobs, 1, 1024)
    if scheduler is not None:
        return on_dask(job, items, scheduler)
    return (job(item) for item in items) if jobs == 1 else in_processes(job, items, jobs)

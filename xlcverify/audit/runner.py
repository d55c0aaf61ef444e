"""Running a task over a stream of rows, in this process or in several, in the rows' order."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from xlcverify.audit.case import Case, Settings
from xlcverify.audit.workers import in_processes, on_dask
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError, whole_number
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R, RowError

_T = TypeVar("_T")
_U = TypeVar("_U")


@dataclass(frozen=True)
class Job(Generic[R]):
    """Everything that a worker needs to turn a row into a result."""

    model: Model
    task: Callable[[Case], R]
    settings: Settings

    def __post_init__(self) -> None:
        _ = self.model.score  # A model that cannot be explained is refused once, not on every row.

    def strictly(self, raw: RawRow) -> R:
        return self.task(Case(self.model, raw, self.settings))

    def __call__(self, raw: RawRow) -> R | RowError:
        try:
            return self.strictly(raw)
        except InputError as error:
            return RowError(row=raw.number, id=raw.id, error=str(error))


def run(
    job: Callable[[_T], _U], items: Iterable[_T], jobs: int = 1, scheduler: str | None = None
) -> Generator[_U, None, None]:
    jobs = whole_number("the number of jobs", jobs, 1, 1024)
    if scheduler is not None:
        return on_dask(job, items, scheduler)
    return (job(item) for item in items) if jobs == 1 else in_processes(job, items, jobs)

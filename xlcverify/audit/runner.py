"""Running a task over a stream of rows, in this process or in several, in the rows' order."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from xlcverify.audit.case import Case, Settings
from xlcverify.audit.cluster import on_dask
from xlcverify.audit.workers import in_processes
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError, located, whole_number
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R, RowError

_T = TypeVar("_T")
_U = TypeVar("_U")


@dataclass(frozen=True)
class Job(Generic[R]):
    """Everything that a worker needs to turn a row into a result.

    A task that takes only a binary additive model says what it is in ``binary_only``.
    """

    model: Model
    task: Callable[[Case], R]
    settings: Settings

    def __post_init__(self) -> None:
        """What a model is not offered is refused once, and not on every row."""
        if (rival := self.settings.versus) is not None:
            with located("versus"):
                named = replace(self.settings, versus=self.model.class_named(rival))
            object.__setattr__(self, "settings", named)
        if what := getattr(self.task, "binary_only", None):
            self.model.require_binary_additive(what, versus=rival is not None)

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

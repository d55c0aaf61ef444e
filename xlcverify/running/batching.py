"""A job on a whole table, in arrays if the table is long enough for that to pay."""

from collections.abc import Generator, Iterator
from itertools import chain
from typing import Any

from xlcverify.formats.tables.batches import RowBatch
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R, RowError
from xlcverify.results.batch import Batch
from xlcverify.running.runner import on_workers, require_jobs
from xlcverify.running.sources import selected_batches
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.job import Job

_CELLS_IN_A_BATCH = 1 << 16
_ROWS_IN_A_BATCH = 256, 4096  # The least and the most.
_FEWEST_ROWS = 256  # Loading NumPy and compiling the model cost about as much as these do.
_MOST_IN_DOUBT = 0.1


def _leaves_little(job: Job[Any], batch: RowBatch) -> bool:
    """Whether arrays settle so much of it that workers would be no gain."""
    from xlcverify.tasks.batches.job import array_job

    arrays = array_job(job, ClassFilter(job.model, None))
    parts = arrays.parts(batch) if arrays else batch.raws()
    return sum(isinstance(part, RawRow) for part in parts) <= _MOST_IN_DOUBT * len(batch.numbers)


def worked_batches(
    job: Job[R], batches: Iterator[RowBatch], of_class: ClassFilter, fewest: int = _FEWEST_ROWS
) -> Generator[R | RowError | Batch[R], None, None]:
    """A table of fewer than the ``fewest`` rows goes row by row."""
    settings, first, arrays = job.settings, next(batches), None
    if len(first.numbers) >= fewest and (require_jobs(settings) == 1 or _leaves_little(job, first)):
        from xlcverify.tasks.batches.job import array_job

        arrays = array_job(job, of_class)
    batches = chain([first], batches)
    if arrays is None:
        raws = chain.from_iterable(batch.raws() for batch in batches)
        yield from on_workers(job, of_class(raws), settings)
        return
    for batch in batches:
        for part in arrays.parts(batch):
            yield job(part) if isinstance(part, RawRow) else part


def in_batches(
    job: Job[R], rows: Any, of_class: ClassFilter
) -> Generator[R | RowError | Batch[R], None, None]:
    least, most = _ROWS_IN_A_BATCH
    size = max(least, min(most, _CELLS_IN_A_BATCH // len(job.model.features)))
    return worked_batches(job, selected_batches(rows, job.model, job.settings, size), of_class)

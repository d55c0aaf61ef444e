"""A job done in arrays, for the rows where that is sure to give the same result."""

from collections.abc import Iterator
from typing import Any, Generic

import numpy as np

from xlcverify.engine.arrays.compiled import Compiled, Flags, Indices, UnsuitableError
from xlcverify.engine.arrays.decisions import Decisions
from xlcverify.formats.tables.batches import RowBatch
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R
from xlcverify.results.batch import Batch
from xlcverify.support.errors import InputError
from xlcverify.tasks.batches.cells import BatchReader
from xlcverify.tasks.batches.explain import ExplainInArrays
from xlcverify.tasks.batches.reasons import ReasonsInArrays
from xlcverify.tasks.batches.settled import ArrayTask, Settled
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons


class ArrayJob(Generic[R]):
    def __init__(self, job: Job[R], of_class: ClassFilter) -> None:
        compiled, task = Compiled(job.model), job.task
        self._compiled, self._reader, self._of_class = compiled, BatchReader(compiled), of_class
        self._task: ArrayTask[Any]
        if isinstance(task, FindReasons):
            self._task = ReasonsInArrays(compiled, task, has_id=bool(job.settings.id_column))
        else:
            assert isinstance(task, Explain)
            self._task = ExplainInArrays(compiled, task.kind)

    def _decisions(self, batch: RowBatch) -> tuple[Decisions, Indices, Flags]:
        """Of the usual rows, but for those that surely have another class than is kept.

        With them come their places in the batch, and flags for all the rows that are not left out.
        """
        points, usual = self._reader.points(batch)
        decisions, places = Decisions(self._compiled, points), np.flatnonzero(usual)
        remaining = np.ones(len(usual), bool)
        if (label := self._of_class.label) is not None:
            is_other = decisions.sides != self._compiled.model.classes.index(label)
            is_left_out = is_other & ~decisions.doubt
            remaining[places[is_left_out]] = False
            kept = np.flatnonzero(~is_left_out)
            decisions, places = Decisions(self._compiled, points.of_rows(kept)), places[kept]
            self._of_class.skipped += int(is_left_out.sum())
        return decisions, places, remaining

    def parts(self, batch: RowBatch) -> Iterator[Batch[R] | RawRow]:
        """In the rows' order: results, and between them the rows that must take the exact path."""
        decisions, places, remaining = self._decisions(batch)
        answer = self._task(decisions)
        rows = np.flatnonzero(~decisions.doubt)
        answers = answer(Settled(batch, places[rows], decisions, rows))
        remaining[places[rows]] = False
        others, start = np.flatnonzero(remaining), 0
        for place, stop in zip(
            others.tolist(), np.searchsorted(places[rows], others).tolist(), strict=True
        ):
            if start < stop:
                yield Batch(answers, start, stop)
            yield from self._of_class([batch.raw_at(place)])
            start = stop
        if start < len(rows):
            yield Batch(answers, start, len(rows))


def array_job(job: Job[R], of_class: ClassFilter) -> ArrayJob[R] | None:
    """For a job that ``suits_arrays``. None if the numbers of the model or of the options do not.

    The tables hold every case, so one that cannot be made is no error yet: no row may need it.
    """
    try:
        return ArrayJob(job, of_class)
    except (UnsuitableError, OverflowError, InputError):
        return None

"""The one way from a question to its results, for Python and for the commands.

    items -> workers -> [checker -> bundle] -> policies -> [export, JUnit] -> the caller

An item is usually a row, but the pipeline only hands it to ``work``: ``verify`` has a row with a
claim, and a question about a whole model would have one property to an item and no rows at all.
Where a job suits arrays, ``running/batching.py`` takes the place of the workers, and most results
pass through as batches.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from xlcverify.claims.policies import Gate, problems
from xlcverify.formats.files import StrPath
from xlcverify.formats.footprint import Footprint, paths_among
from xlcverify.formats.tables.containers import is_one_row
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.model.view import view_of
from xlcverify.results.base import R, ReadOnly, Result, RowError
from xlcverify.results.batch import Batch, one_by_one
from xlcverify.results.collection import Results
from xlcverify.running.batching import in_batches
from xlcverify.running.grouping import in_groups, suits_groups
from xlcverify.running.runner import on_workers, require_jobs
from xlcverify.running.sources import expected_rows, require_file_for_options, selected_rows
from xlcverify.tasks.batches.suitability import suits_arrays
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import Settings

if TYPE_CHECKING:
    from xlcverify.bundle.writer import Bundle
    from xlcverify.results.flat import Layout

Part = Result | RowError | Batch[Result]
Sink = Callable[[Part], None]
NO_POLICIES = Gate()


@dataclass(kw_only=True)
class Run(Generic[R]):
    """A run that has not started. Nothing is written until it does.

    ``inputs`` are the files that it reads, besides the model's. An export has a column for each
    feature's ``shares``, which is ffa or wffa, unless the question has a ``layout`` of its own.
    ``omissions`` are records of what has no result and should have one, for the JUnit report.
    ``total`` tells about how many items there are, if it can. ``batches`` gives the results without ``items``.
    """

    model: Model
    settings: Settings
    work: Callable[[Any], R | RowError]
    items: Iterator[Any]
    inputs: Sequence[StrPath] = ()
    is_one_row: bool = False
    gate: Gate = NO_POLICIES
    bundle: "Bundle | None" = None
    shares: str | None = None
    layout: "Layout | None" = None
    omissions: Sequence[Mapping[str, Any]] = ()
    total: Callable[[], int | None] = lambda: None
    batches: Callable[[], Generator[R | RowError | Batch[R], None, None]] | None = None

    @property
    def has_policies(self) -> bool:
        return self.gate != NO_POLICIES

    @property
    def kept(self) -> int:
        """Once it has started, how many of the first results are an earlier run's."""
        return 0 if self.bundle is None else self.bundle.kept

    @property
    def _writes(self) -> bool:
        return bool(self.settings.export or self.settings.junit or self.bundle)

    @contextmanager
    def started(self) -> Iterator[Iterator[R | RowError]]:
        """Yields the results as they come. An export or report appears if the block ends well."""
        with self.started_in_parts() as parts:
            yield one_by_one(parts)

    @contextmanager
    def started_in_parts(self) -> Iterator[Iterator[R | RowError | Batch[R]]]:
        if self._writes:
            self._require_safe_outputs()
        with ExitStack() as stack:
            results = stack.enter_context(self._worked())
            if self.has_policies:
                results = map(self._ruled_on, results)
            if self.settings.export:
                results = _through(stack.enter_context(self._export(self.settings.export)), results)
            if self.settings.junit:
                results = _through(stack.enter_context(self._junit(self.settings.junit)), results)
            yield results

    def table(self) -> Results[R]:
        with self.started_in_parts() as results:
            return Results(results, _layout=self._layout())

    def one(self) -> R:
        """The result of a run on one row, whose ``work`` raises an error and returns none."""
        if self._writes or self.has_policies:
            (result,) = self.table()
        else:  # Setting up would cost a tenth of a small row's time.
            result = self.work(next(self.items))
        assert not isinstance(result, RowError)
        return result

    def _require_safe_outputs(self) -> None:
        """An output that will be refused must not first cost the bundle that is being replaced."""
        settings = self.settings
        outputs = [path for path in (settings.export, settings.junit) if path]
        if settings.export:
            from xlcverify.formats.tables.export import table_suffix

            table_suffix(settings.export)
        model_files = [path for path in self.model.source_files if Path(path).exists()]
        Footprint([*self.inputs, *model_files], outputs, settings.output).require_safe()

    def _worked(self) -> AbstractContextManager[Iterator[R | RowError | Batch[R]]]:
        if self.batches is not None:
            return closing(self.batches())
        settings = self.settings
        if self.is_one_row:
            settings = replace(settings, jobs=1, scheduler=None)
        if self.bundle is None:
            is_local = settings.scheduler is None and require_jobs(settings) == 1
            if is_local and isinstance(self.work, Job) and suits_groups(self.work):
                return closing(in_groups(self.work, self.items))
            return closing(on_workers(self.work, self.items, settings))
        from xlcverify.running.bundling import stored_results

        return stored_results(self.bundle, self.work, self.items, settings)

    def _ruled_on(self, result: R | RowError | Batch[R]) -> R | RowError:
        """Rulings are not stored, since the checker and the report make their own."""
        assert not isinstance(result, Batch), "a question with policies is always checked"
        if isinstance(result, RowError):
            return result
        rulings = self.gate.rulings(result.to_dict())
        return replace(result, policies=tuple(map(ReadOnly, rulings)))

    def _layout(self) -> "Layout":
        from xlcverify.results.flat import plain_layout

        names = None if self.model.has_text else view_of(self.model).feature_names
        return self.layout or plain_layout(names, self.shares)

    @contextmanager
    def _export(self, path: StrPath) -> Iterator[Sink]:
        from xlcverify.formats.tables.export import table_writer

        layout = self._layout()
        with table_writer(path, layout.columns) as write:

            def add(part: Part) -> None:
                if isinstance(part, Batch):
                    write.columns(part.columns())
                else:
                    write.row(layout.line(part))

            yield add

    @contextmanager
    def _junit(self, path: StrPath) -> Iterator[Sink]:
        from xlcverify.formats.junit import junit_writer

        with junit_writer(path) as report:
            for record in self.omissions:
                report(record, "inconclusive", problems(record))

            def add(part: Part) -> None:
                for result in part if isinstance(part, Batch) else [part]:
                    record = result.to_dict()
                    report(record, result._standing, problems(record))

            yield add


def _through(
    sink: Sink, results: Iterator[R | RowError | Batch[R]]
) -> Iterator[R | RowError | Batch[R]]:
    for result in results:
        sink(result)
        yield result


def run_on_rows(
    job: Job[R],
    rows: Any,
    *,
    raws: Iterator[RawRow] | None = None,
    tables: Sequence[object] = (),
    keeping: Callable[[Iterator[RawRow]], Iterator[RawRow]] = iter,
    gate: Gate = NO_POLICIES,
    shares: str | None = None,
    layout: "Layout | None" = None,
    stored: Model | None = None,
) -> Run[R]:
    """A job on each of the rows that ``keeping`` lets through. It has also read ``tables``.

    ``stored`` is the model that a bundle holds, where the job's has had its constraints set aside.
    ``raws`` are the selected rows, if the caller has begun to read them.
    """
    model, settings = job.model, job.settings
    require_file_for_options(settings, rows, *tables)
    bundle = None
    if settings.output is not None:
        from xlcverify.bundle.writer import Bundle

        bundle = Bundle(job, gate, next(iter(paths_among(rows)), None), stored)
    is_one = is_one_row(rows)
    return Run(
        model=model,
        settings=settings,
        work=job.strictly if is_one else job,
        items=keeping(raws or selected_rows(rows, model, settings)),
        inputs=paths_among(rows, *tables),
        is_one_row=is_one,
        gate=gate,
        bundle=bundle,
        shares=shares,
        layout=layout,
        total=lambda: expected_rows(rows, model, settings),
    )


def using_arrays(run: Run[R], job: Job[R], rows: Any, of_class: ClassFilter) -> Run[R]:
    """The run of this job on these rows, in arrays if it can be. One that names a cluster is done there."""
    if run.is_one_row or job.settings.scheduler is not None or not suits_arrays(job):
        return run
    return replace(run, batches=lambda: in_batches(job, rows, of_class))

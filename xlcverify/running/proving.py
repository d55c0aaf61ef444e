"""The one way from properties to their results, for Python and for the command."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from xlcverify.bundle.property_writer import PropertyBundle
from xlcverify.formats.files import STDIN, StrPath
from xlcverify.formats.footprint import Footprint, paths_among
from xlcverify.formats.junit import junit_writer
from xlcverify.formats.properties.reading import read_request
from xlcverify.formats.properties.requests import Request
from xlcverify.formats.tables.documents import with_documents_named
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.results.flat_proofs import PROOFS_LAYOUT
from xlcverify.results.proof import Proof, Proofs
from xlcverify.running.sources import require_file_for_options, selected_rows
from xlcverify.support.errors import InputError, located
from xlcverify.tasks.prove.task import Prove
from xlcverify.tasks.settings import Settings

MAX_ROWS = 200_000


def _rows_for(model: Model, data: Any, settings: Settings) -> list[RawRow]:
    with located("the data"):
        raws = selected_rows(with_documents_named(data, model), model, settings)
        rows = list(islice(raws, MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise InputError(f"it has over the limit of {MAX_ROWS:,} rows; give a sample")
    return rows


class ProofRun:
    """Every property and the data are read when it is made. Nothing is written until it starts.

    ``inputs`` are further files that were read.
    """

    def __init__(
        self,
        model: Model,
        requests: Sequence[Request],
        data: Any,
        settings: Settings,
        inputs: Sequence[StrPath] = (),
    ) -> None:
        require_file_for_options(settings, data)
        self.model, self.settings = model, settings
        self._inputs = [*inputs, *paths_among(data)]
        data = list(data) if isinstance(data, Iterator) else data
        self._data = None if data is None else {model: _rows_for(model, data, settings)}
        in_data = self._data[model][0].other_columns if self._data else ()
        self._tasks = []
        for request in requests:
            subject, claim = read_request(request, model, in_data)
            with located(request.place):
                self._tasks.append(Prove(subject, claim, request.name, settings.timeout))
                if self._data is not None and subject.other not in (None, *self._data):
                    assert subject.other is not None
                    if paths_among(data) == [STDIN]:
                        raise InputError("each model reads the data, so give it as a file")
                    self._data[subject.other] = _rows_for(subject.other, data, settings)

    def total(self) -> int:
        return len(self._tasks)

    def _require_safe_outputs(self) -> None:
        models = (model for task in self._tasks for model in task.subject.models)
        files = [path for model in models for path in model.source_files if Path(path).exists()]
        outputs = [self.settings.junit] if self.settings.junit else []
        Footprint([*self._inputs, *files], outputs, self.settings.output).require_safe()

    @contextmanager
    def started(self) -> Iterator[Iterator[Proof]]:
        """Yields the results as they come. A bundle or a JUnit report appears if the block ends well."""
        self._require_safe_outputs()
        with ExitStack() as stack:
            proofs: Iterator[Proof] = (task(self._data) for task in self._tasks)
            report = None
            if self.settings.junit:
                report = stack.enter_context(junit_writer(self.settings.junit))
            if self.settings.output is not None:
                others = [task.subject.other for task in self._tasks if task.subject.other]
                bundle = PropertyBundle(self.model, others, self.settings)
                stack.enter_context(bundle.opened())
                proofs = bundle.stored(proofs)

            def results() -> Iterator[Proof]:
                for proof in proofs:
                    if report is not None:
                        name = (
                            proof.property
                            if proof.name is None
                            else f"{proof.name}: {proof.property}"
                        )
                        report({"property": name}, proof.verdict, list(proof._problems()))
                    yield proof

            yield results()

    def table(self) -> Proofs:
        with self.started() as results:
            return Proofs(results, _layout=PROOFS_LAYOUT)

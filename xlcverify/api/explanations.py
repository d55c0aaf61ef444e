"""AXps and CXps."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Unpack

from xlcverify.api.functions import public_function, require_model
from xlcverify.claims.statements import Kind
from xlcverify.formats.tables.documents import with_documents_named
from xlcverify.formats.tables.frames import rows_of
from xlcverify.model.classifier import Model
from xlcverify.results.collection import Results
from xlcverify.results.explanation import Explanation
from xlcverify.running.pipeline import Run, run_on_rows, using_arrays
from xlcverify.support.bit_sets import select
from xlcverify.support.errors import InputError
from xlcverify.tasks.actions import explain_task
from xlcverify.tasks.case import Case
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.explain import require_kind
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import CheckKeywords, Settings

Step = float | str | Fraction | Mapping[str, float | str | Fraction] | None


def plan_explain(
    model: Model,
    rows: Any,
    *,
    kind: Kind | None = None,
    all: bool = False,
    limit: int | None = None,
    summary: bool = False,
    smallest: bool = False,
    inflate: bool = False,
    actionable: bool = False,
    immutable: Iterable[str] = (),
    rise_only: Iterable[str] = (),
    fall_only: Iterable[str] = (),
    step: Step = None,
    **shared: Unpack[CheckKeywords],
) -> Run[Explanation]:
    """One AXp or CXp; or ``all`` of them, the first ``limit``, or their ``summary``.

    The one is a smallest if the model is binary and additive, or if ``smallest`` asks for that.
    ``inflate`` widens each AXp's conditions. ``actionable``, or any constraint, asks for the least
    allowed change instead. Their numbers are multiples of ``step``: one size, or sizes by name.
    Returns an ``Explanation``, or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, CheckKeywords)
    require_model(model)
    task = explain_task(
        model,
        kind,
        actionable=actionable,
        limits=(immutable, rise_only, fall_only),
        step=step,
        all=all,
        limit=limit,
        summary=summary,
        smallest=smallest,
        inflate=inflate,
    )
    job = Job(model, task, settings)
    return using_arrays(run_on_rows(job, rows), job, rows, ClassFilter(model, None))


explain = public_function(plan_explain, Explanation | Results[Explanation])


def iter_explanations(model: Model, row: Any, *, kind: Kind = "axp") -> Iterator[tuple[str, ...]]:
    """Every AXp or CXp of one row, lazily and unchecked. A binary additive model's come a smallest first."""
    require_model(model)
    require_kind(kind)
    raws = list(rows_of(with_documents_named(row, model), model))
    if len(raws) != 1:
        raise InputError(f"expected one row, found {len(raws)}; pass them one at a time")
    case = Case(model, raws[0], Settings(check=False))
    return (tuple(select(case.names, mask)) for mask in case.search.every(kind))

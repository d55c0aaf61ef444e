"""Short reasons, with how much they explain and what would change the outcome."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from xlcverify.api.rows import Step, require_model, settings_of
from xlcverify.bundle.writer import Bundle
from xlcverify.claims.constraints import constraints_for
from xlcverify.claims.policies import Gate
from xlcverify.claims.statements import Rank
from xlcverify.claims.steps import exact_steps
from xlcverify.formats.files import StrPath
from xlcverify.formats.footprint import paths_among
from xlcverify.formats.tables.frames import distribution_of, is_one_row, rows_of
from xlcverify.formats.tables.wording import wording_from
from xlcverify.model.classifier import Model
from xlcverify.results.collection import Results
from xlcverify.results.reasons import NoRows
from xlcverify.running.runner import run
from xlcverify.support.errors import InputError
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import ClassFilter, FindReasons, require_checked
from xlcverify.tasks.settings import DEFAULT_TIMEOUT


def reasons(
    model: Model,
    rows: Any,
    *,
    top: int = 4,
    rank: Rank | None = None,
    reference: Any = None,
    wording: StrPath | Mapping[str, Any] | None = None,
    label: object = None,
    immutable: Iterable[str] = (),
    rise_only: Iterable[str] = (),
    fall_only: Iterable[str] = (),
    step: Step = None,
    precision: bool = True,
    distribution: Any = None,
    output: StrPath | None = None,
    overwrite: bool = False,
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Any:
    """Up to ``top`` reasons a row, ranked by gap, by ffa, or by shortfall against a ``reference`` table.

    ``label`` keeps only the rows with that prediction. ``output`` is a folder for an audit bundle.
    Returns ``Reasons`` (None if ``label`` leaves the row out), or ``Results`` of them for a table.
    """
    require_model(model)
    require_checked(output, check=check)
    if distribution is not None and not precision:
        raise InputError("a distribution is for the precision; leave out one of them")
    kept, is_one = ClassFilter(model, label), is_one_row(rows)
    task = FindReasons(
        top,
        rank or ("gap" if reference is None else "shortfall"),
        distribution_of(reference, model, role="reference"),
        wording_from(wording, model),
        distribution_of(distribution, model) if precision else None,
        constraints_for(model, immutable, rise_only, fall_only, exact_steps(model, step)),
        output is not None,
        kept.label,
    )
    job = Job(model, task, settings_of(check, timeout, strict_domain, versus))
    raws = kept(rows_of(rows, model, id_column))
    if (first := next(raws, None)) is None:
        if not kept.skipped or output is not None:
            raise InputError(
                f"there are no rows{' of that class' * bool(kept.skipped)}; give at least one"
            )
        return None if is_one else NoRows([])
    raws = chain([first], raws)
    if output is None:
        return job.strictly(first) if is_one else Results(run(job, raws, jobs))
    bundle = Bundle(output, job, Gate(), {}, {"id_column": id_column})
    sources = paths_among(rows, reference, wording, distribution)
    with bundle.opened(raws, sources, overwrite=overwrite) as to_do:
        results = Results(bundle.recording(run(job.strictly if is_one else job, to_do, jobs)))
    return results[0] if is_one else results

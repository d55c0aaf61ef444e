"""The functions that take a model and rows.

Each takes one row (a dict, a pandas Series, or a flat sequence or array) and returns one
result, or takes a table (a frame, a 2-D array, a sparse matrix, a list of rows, or a file's
path) and returns ``Results``. A bad single row raises ``InputError``; in a table it becomes a
``RowError``, and the other rows go on. ``versus`` asks only why the prediction beats that class.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from xlcverify.bundle.writer import Bundle
from xlcverify.claims.distribution import exact_delta
from xlcverify.claims.policies import Gate
from xlcverify.claims.statements import Kind, Minimality
from xlcverify.formats.files import StrPath
from xlcverify.formats.footprint import paths_among
from xlcverify.formats.tables.frames import distribution_of, is_one_row, rows_of
from xlcverify.model.categorical import label_of
from xlcverify.model.classifier import Model
from xlcverify.results.base import R
from xlcverify.results.collection import Results
from xlcverify.results.description import Description
from xlcverify.running.runner import run
from xlcverify.support.bit_sets import select
from xlcverify.support.errors import InputError
from xlcverify.tasks.actions import explain_task
from xlcverify.tasks.case import Case
from xlcverify.tasks.certify import Certify, paxp_task
from xlcverify.tasks.explain import require_kind
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.job import Job
from xlcverify.tasks.precision import FindPaxp, precision_task
from xlcverify.tasks.settings import DEFAULT_TIMEOUT, Settings

Step = float | str | Fraction | Mapping[str, float | str | Fraction] | None


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise InputError(
            f"expected a Model, not a {type(model).__name__}; call load_model or from_sklearn first"
        )


def settings_of(
    check: bool, timeout: float | None, strict_domain: bool, versus: object
) -> Settings:
    return Settings(
        check, math.inf if timeout is None else timeout, strict_domain, label_of(versus)
    )


def apply(
    task: Callable[[Case], R],
    model: Model,
    rows: Any,
    settings: Settings,
    jobs: int,
    id_column: str | None,
) -> R | Results[R]:
    require_model(model)
    job = Job(model, task, settings)
    raws = rows_of(rows, model, id_column)
    if is_one_row(rows):
        return job.strictly(next(raws))
    if not (results := Results(run(job, raws, jobs))):
        raise InputError("there are no rows; give at least one")
    return results


def explain(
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
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Any:
    """One AXp or CXp; or ``all`` of them, the first ``limit``, or their ``summary``.

    The one is a smallest if the model is binary and additive, or if ``smallest`` asks for that.
    ``inflate`` widens each AXp's conditions. ``actionable``, or any constraint, asks for the least
    allowed change instead. Their numbers are multiples of ``step``: one size, or sizes by name.
    Returns an ``Explanation``, or ``Results`` of them for a table.
    """
    require_model(model)
    options = {
        "all": all,
        "limit": limit,
        "summary": summary,
        "smallest": smallest,
        "inflate": inflate,
    }
    limits = immutable, rise_only, fall_only
    task = explain_task(model, kind, actionable=actionable, limits=limits, step=step, **options)
    return apply(
        task, model, rows, settings_of(check, timeout, strict_domain, versus), jobs, id_column
    )


def ffa(
    model: Model,
    rows: Any,
    *,
    weighted: bool = False,
    method: str = "auto",
    seed: int = 0,
    margin: float = 0.01,
    confidence: float = 0.99,
    limit: int | None = None,
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Any:
    """Formal feature attribution. The result holds FFA and WFFA; ``weighted`` prints the latter.

    ``method`` is auto, enumerate, count, estimate or marco. An estimate runs until it reaches
    ``margin`` at ``confidence``. ``limit`` stops enumerate or marco early, which biases the result.

    Returns an ``Attribution``, or ``Results`` of them for a table.
    """
    task = Ffa(weighted, method, seed, margin, confidence, limit)
    return apply(
        task, model, rows, settings_of(check, timeout, strict_domain, versus), jobs, id_column
    )


def paxp(
    model: Model,
    rows: Any,
    delta: float | str | Fraction = 0.95,
    *,
    minimal: Minimality = "local",
    distribution: Any = None,
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Any:
    """A set of features whose precision is at least ``delta``; 0.95 means exactly 19/20.

    Free features are uniform, or vary as they do in ``distribution``, a table. Returns a
    ``Paxp``, or ``Results`` of them for a table.
    """
    require_model(model)
    task = FindPaxp(exact_delta(delta), minimal, distribution_of(distribution, model))
    return apply(
        task, model, rows, settings_of(check, timeout, strict_domain, versus), jobs, id_column
    )


def precision(
    model: Model,
    rows: Any,
    features: Iterable[str],
    *,
    distribution: Any = None,
    check: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Any:
    """The probability that the prediction stays while the named features keep their values.

    Returns a ``Precision``, or ``Results`` of them for a table.
    """
    require_model(model)
    task = precision_task(model, features, distribution_of(distribution, model))
    return apply(
        task, model, rows, settings_of(check, timeout, strict_domain, versus), jobs, id_column
    )


def certify(
    model: Model,
    rows: Any,
    *,
    delta: float | str | Fraction | None = None,
    minimal: Minimality = "local",
    distribution: Any = None,
    output: StrPath | None = None,
    overwrite: bool = False,
    export_proofs: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Any:
    """Every AXp and CXp, with FFA and WFFA, and a PAXp if ``delta`` is given, all confirmed.

    ``output`` is a folder to write an audit bundle to. Returns a ``Certificate``,
    or ``Results`` of them for a table.
    """
    require_model(model)
    task = Certify(
        paxp_task(delta, minimal, distribution_of(distribution, model)),
        output is not None,
        export_proofs,
    )
    if output is None:
        return apply(
            task, model, rows, settings_of(True, timeout, strict_domain, versus), jobs, id_column
        )
    job = Job(model, task, settings_of(True, timeout, strict_domain, versus))
    bundle = Bundle(output, job, Gate(), {}, {"id_column": id_column})
    sources = paths_among(rows, distribution)
    with bundle.opened(rows_of(rows, model, id_column), sources, overwrite=overwrite) as raws:
        results = Results(
            bundle.recording(run(job if not is_one_row(rows) else job.strictly, raws, jobs))
        )
    return results[0] if is_one_row(rows) else results


def iter_explanations(model: Model, row: Any, *, kind: Kind = "axp") -> Iterator[tuple[str, ...]]:
    """Every AXp or CXp of one row, lazily and unchecked. A binary additive model's come a smallest first."""
    require_model(model)
    require_kind(kind)
    raws = list(rows_of(row, model))
    if len(raws) != 1:
        raise InputError(f"expected one row, found {len(raws)}; pass them one at a time")
    case = Case(model, raws[0], Settings(check=False))
    return (tuple(select(case.names, mask)) for mask in case.search.every(kind))


def show(model: Model) -> Description:
    """The model as it was understood, to print."""
    require_model(model)
    return Description(model)

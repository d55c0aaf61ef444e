"""Short reasons, with how much they explain and what would change the outcome."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from xlcverify.api.explanations import Step
from xlcverify.api.functions import public_function, require_model
from xlcverify.claims.constraints import constraints_for
from xlcverify.claims.statements import Rank
from xlcverify.claims.steps import exact_steps
from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.wording import wording_from
from xlcverify.model.classifier import Model
from xlcverify.model.kinds import Ability
from xlcverify.model.rows import RawRow
from xlcverify.model.view import view_of
from xlcverify.results.base import RowError
from xlcverify.results.collection import Results
from xlcverify.results.flat import reasons_layout
from xlcverify.results.reasons import NoRows, Reasons
from xlcverify.running.pipeline import Run, run_on_rows, using_arrays
from xlcverify.running.sources import marginals_of
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import literal
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons, require_checked
from xlcverify.tasks.settings import ReasonsKeywords, Settings


@dataclass(frozen=True)
class ReasonsPlan:
    """The run may have no results, since ``of_class`` leaves rows out."""

    run: Run[Reasons]
    of_class: ClassFilter
    has_policies = False

    @property
    def is_one_row(self) -> bool:
        return self.run.is_one_row

    def table(self) -> Results[Reasons]:
        return self.run.table() or NoRows([], _layout=self.run.layout)

    def one(self) -> Reasons | None:
        result = next(iter(self.run.table()), None)
        assert not isinstance(result, RowError)
        return result


def plan_reasons(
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
    **shared: Unpack[ReasonsKeywords],
) -> ReasonsPlan:
    """Up to ``top`` reasons a row, ranked by gap, by ffa, or by shortfall against a ``reference`` table.

    ``label`` keeps only the rows with that prediction. ``output`` is a folder for an audit bundle.
    Returns ``Reasons`` (None if ``label`` leaves the row out), or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, ReasonsKeywords)
    require_model(model)
    require_checked(settings.output, check=settings.check)
    if distribution is not None and not precision:
        raise InputError("a distribution is for the precision; leave out one of them")
    has_rival = settings.versus is not None
    if distribution is not None:
        model.require(Ability.PRECISION, versus=has_rival)
    if reference is not None:
        model.require(Ability.SHORTFALL, versus=has_rival)
    precision = precision and Ability.PRECISION in model.kind(versus=has_rival).abilities
    with located("--class (label in Python)"):
        of_class = ClassFilter(model, label)
    for_bundle = settings.output is not None
    task = FindReasons(
        top,
        rank or ("gap" if reference is None else "shortfall"),
        marginals_of(reference, model, settings, "reference"),
        wording_from(wording, model),
        marginals_of(distribution, model, settings) if precision else None,
        constraints_for(model, immutable, rise_only, fall_only, exact_steps(model, step)),
        for_bundle,
        of_class.label,
    )

    def keeping(raws: Iterator[RawRow]) -> Iterator[RawRow]:
        raw = None
        for raw in of_class(raws):
            yield raw
        if raw is None and for_bundle:
            raise InputError(
                f"no row is {literal(str(of_class.label))}, and a bundle needs one; "
                "leave out -o (output in Python)"
            )

    most = task.top if model.has_text else min(task.top, len(view_of(model).features))
    layout = reasons_layout(most, settings.id_column)
    job = Job(model, task, settings)
    tables = [reference, wording, distribution]
    run = run_on_rows(job, rows, tables=tables, keeping=keeping, layout=layout)
    return ReasonsPlan(using_arrays(run, job, rows, of_class), of_class)


reasons = public_function(plan_reasons, Reasons | Results[Reasons] | None)

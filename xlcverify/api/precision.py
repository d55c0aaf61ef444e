"""Explanations that hold with a probability."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Unpack

from xlcverify.api.functions import public_function, require_model
from xlcverify.claims.distribution import exact_delta
from xlcverify.claims.statements import Minimality
from xlcverify.model.classifier import Model
from xlcverify.results.collection import Results
from xlcverify.results.precision import Paxp, Precision
from xlcverify.running.pipeline import Run, run_on_rows
from xlcverify.running.sources import marginals_of
from xlcverify.tasks.job import Job
from xlcverify.tasks.precision import FindPaxp, precision_task
from xlcverify.tasks.settings import CheckKeywords, Settings


def plan_paxp(
    model: Model,
    rows: Any,
    delta: float | str | Fraction = 0.95,
    *,
    minimal: Minimality = "local",
    distribution: Any = None,
    **shared: Unpack[CheckKeywords],
) -> Run[Paxp]:
    """A set of features whose precision is at least ``delta``; 0.95 means exactly 19/20.

    Free features are uniform, or vary as they do in ``distribution``, a table. Returns a
    ``Paxp``, or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, CheckKeywords)
    require_model(model)
    task = FindPaxp(exact_delta(delta), minimal, marginals_of(distribution, model, settings))
    return run_on_rows(Job(model, task, settings), rows, tables=[distribution])


def plan_precision(
    model: Model,
    rows: Any,
    features: Iterable[str],
    *,
    distribution: Any = None,
    **shared: Unpack[CheckKeywords],
) -> Run[Precision]:
    """The probability that the prediction stays while the named features keep their values.

    Returns a ``Precision``, or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, CheckKeywords)
    require_model(model)
    task = precision_task(model, features, marginals_of(distribution, model, settings))
    return run_on_rows(Job(model, task, settings), rows, tables=[distribution])


paxp = public_function(plan_paxp, Paxp | Results[Paxp])
precision = public_function(plan_precision, Precision | Results[Precision])

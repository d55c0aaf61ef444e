"""Formal feature attribution."""

from typing import Any, Unpack

from xlcverify.api.functions import public_function, require_model
from xlcverify.model.classifier import Model
from xlcverify.results.attribution import Attribution
from xlcverify.results.collection import Results
from xlcverify.running.pipeline import Run, run_on_rows
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import CheckKeywords, Settings


def plan_ffa(
    model: Model,
    rows: Any,
    *,
    weighted: bool = False,
    method: str = "auto",
    seed: int = 0,
    margin: float = 0.01,
    confidence: float = 0.99,
    limit: int | None = None,
    **shared: Unpack[CheckKeywords],
) -> Run[Attribution]:
    """Formal feature attribution. The result holds FFA and WFFA; ``weighted`` prints the latter.

    ``method`` is auto, enumerate, count, estimate or marco. An estimate runs until it reaches
    ``margin`` at ``confidence``. ``limit`` stops enumerate or marco early, which biases the result.

    Returns an ``Attribution``, or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, CheckKeywords)
    require_model(model)
    task = Ffa(weighted, method, seed, margin, confidence, limit)
    return run_on_rows(Job(model, task, settings), rows, shares="wffa" if weighted else "ffa")


ffa = public_function(plan_ffa, Attribution | Results[Attribution])

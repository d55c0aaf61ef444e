"""Every explanation of a row, confirmed, with policies and a bundle for an auditor."""

from fractions import Fraction
from typing import Any, Unpack

from xlcverify.api.functions import public_function, require_model
from xlcverify.claims.statements import Minimality
from xlcverify.model.classifier import Model
from xlcverify.model.view import without_constraints
from xlcverify.results.certificate import Certificate
from xlcverify.results.collection import Results
from xlcverify.running.gating import gate_for
from xlcverify.running.pipeline import Run, run_on_rows
from xlcverify.running.sources import marginals_of, selected_rows
from xlcverify.tasks.certify import Certify, paxp_task
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import CertifyKeywords, Settings


def plan_certify(
    model: Model,
    rows: Any,
    *,
    delta: float | str | Fraction | None = None,
    minimal: Minimality = "local",
    distribution: Any = None,
    export_proofs: bool = False,
    **shared: Unpack[CertifyKeywords],
) -> Run[Certificate]:
    """Every AXp and CXp, with FFA and WFFA, and a PAXp if ``delta`` is given, all confirmed.

    ``output`` is a folder to write an audit bundle to. ``forbid``, ``max_size`` and ``no_flip``
    are policies: one that is not kept shows in ``policies`` and ``exit_code``, and gives a warning,
    but does not change ``certified``. With a policy, the model's links and exclusions are set aside.
    Returns a ``Certificate``, or ``Results`` of them for a table.
    """
    settings = Settings.of(shared, CertifyKeywords)
    require_model(model)
    gate, raws = gate_for(model, settings, selected_rows(rows, model, settings))
    judged = without_constraints(model) if gate.names() else model
    paxp = paxp_task(delta, minimal, marginals_of(distribution, judged, settings))
    task = Certify(
        paxp,
        for_bundle=settings.output is not None,
        export_proofs=bool(export_proofs),
        drops_constraints=judged is not model,
        no_flip=gate.no_flip,
    )
    job = Job(judged, task, settings)
    return run_on_rows(
        job, rows, raws=raws, tables=[distribution], gate=gate, shares="ffa", stored=model
    )


certify = public_function(plan_certify, Certificate | Results[Certificate])

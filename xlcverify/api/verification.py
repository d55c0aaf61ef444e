"""Checking another tool's explanations."""

from fractions import Fraction
from typing import Any

from xlcverify.api.rows import require_model, settings_of
from xlcverify.formats.claims import read_claims
from xlcverify.formats.tables.frames import distribution_of, rows_of
from xlcverify.model.classifier import Model
from xlcverify.results.verification import Verifications
from xlcverify.running.runner import run
from xlcverify.tasks.settings import DEFAULT_TIMEOUT
from xlcverify.tasks.verify import DEFAULT_TOLERANCE, paired, verify_job


def verify(
    model: Model,
    rows: Any,
    claims: Any,
    *,
    tolerance: float | str | Fraction = DEFAULT_TOLERANCE,
    distribution: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    strict_domain: bool = False,
    versus: object = None,
    jobs: int = 1,
    id_column: str | None = None,
) -> Verifications:
    """Put claims to the oracles: a file's path, records as dicts, or this library's own results."""
    require_model(model)
    job = verify_job(
        model,
        settings_of(True, timeout, strict_domain, versus),
        tolerance,
        distribution_of(distribution, model),
        has_ids=id_column is not None,
    )
    pairs, unclaimed = paired(read_claims(claims, model), rows_of(rows, model, id_column))
    return Verifications(run(job, pairs, jobs), unclaimed)

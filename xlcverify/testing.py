"""Assertions for pytest, with the command line's messages. This module is public."""

from collections.abc import Iterable, Sequence
from typing import Any

from xlcverify.api.certification import plan_certify
from xlcverify.api.functions import collected
from xlcverify.api.proving import plan_prove
from xlcverify.api.verification import plan_verify
from xlcverify.formats.tables.selection import as_ranges
from xlcverify.model.classifier import Model
from xlcverify.results.base import Judged, RowError
from xlcverify.results.collection import Results
from xlcverify.results.proof import Proofs
from xlcverify.results.verification import Verifications
from xlcverify.support.text import plural

__all__ = ["assert_certified", "assert_proved", "assert_verified"]

_SHOWN = 10


def _failures(results: Iterable[Judged | RowError]) -> list[str]:
    return [str(result) for result in results if result._standing != "certified"]


def _fail(failures: list[str]) -> None:
    __tracebackhide__ = True
    if failures:
        more = [f"... and {len(failures) - _SHOWN:,} more"] if len(failures) > _SHOWN else []
        raise AssertionError("\n\n".join([*failures[:_SHOWN], *more]))


def assert_certified(
    model: Model,
    rows: Any,
    *,
    forbid: Sequence[str] = (),
    max_size: int | None = None,
    no_flip: Sequence[str] = (),
    **options: Any,
) -> Any:
    """Every row is certified and keeps the policies. Takes the options of ``certify``, and returns its result."""
    __tracebackhide__ = True
    plan = plan_certify(model, rows, forbid=forbid, max_size=max_size, no_flip=no_flip, **options)
    results = collected(plan)
    _fail(_failures(results if isinstance(results, Results) else [results]))
    return results


def assert_proved(model: Model, **properties: Any) -> Proofs:
    """Every property is certified. Takes the arguments of ``prove``, and returns its result."""
    __tracebackhide__ = True
    results = plan_prove(model, **properties).table()
    _fail(_failures(results))
    return results


def assert_verified(
    model: Model, rows: Any, claims: Any, *, require_all: bool = False, **options: Any
) -> Verifications:
    """Every claim is certified. Takes the options of ``verify``, and returns its result."""
    __tracebackhide__ = True
    plan = plan_verify(model, rows, claims, **options)
    results = (plan.requiring_all() if require_all else plan).table()
    failures = _failures(results)
    if require_all and results.unclaimed:
        count = plural(len(results.unclaimed), "row")
        failures.append(f"No claim for {count}: {as_ranges(results.unclaimed)}")
    _fail(failures)
    return results

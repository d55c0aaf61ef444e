"""Assertions for pytest, with the command line's messages. This module is public."""

from collections.abc import Iterable, Sequence
from typing import Any

from xlcverify.api.rows import certify, require_model
from xlcverify.api.verification import verify
from xlcverify.claims import policies as gate
from xlcverify.formats.tables.selection import as_ranges
from xlcverify.model.classifier import Model
from xlcverify.results.collection import Results
from xlcverify.support.text import plural

__all__ = ["assert_certified", "assert_verified"]

_SHOWN = 10


def _failures(results: Iterable[Any], policies: gate.Gate) -> list[str]:
    failures = []
    for result in results:
        record = result.to_dict()
        record["policies"] = policies.rulings(record)
        if gate.standing(record) != "certified":
            failures.append("\n  ".join([str(result), *gate.policy_lines(record)]))
    return failures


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
    **options: Any,
) -> Any:
    """Every row is certified and keeps the policies. Takes the options of ``certify``, and returns its result."""
    __tracebackhide__ = True
    require_model(model)
    policies, results = gate.gate_for(model, forbid, max_size), certify(model, rows, **options)
    _fail(_failures(results if isinstance(results, Results) else [results], policies))
    return results


def assert_verified(
    model: Model, rows: Any, claims: Any, *, require_all: bool = False, **options: Any
) -> Any:
    """Every claim is certified. Takes the options of ``verify``, and returns its result."""
    __tracebackhide__ = True
    results = verify(model, rows, claims, **options)
    lacking = [
        f"No claim for {plural(len(results.unclaimed), 'row')}: {as_ranges(results.unclaimed)}"
    ]
    _fail(_failures(results, gate.Gate()) + (lacking if require_all and results.unclaimed else []))
    return results

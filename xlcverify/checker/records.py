"""What every kind of record says: its id, prediction, conditions and verdict.

The verdict that the record gives itself proves nothing here. It can only count against it: a row
that is not `certified`, or that has a key which no check knows, is left unconfirmed.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.features import NumericFeature
from xlcverify.checker.findings import UNCONFIRMED, Record, need, only_keys, typed, typed_list
from xlcverify.checker.model import Model, Row

COMMON_KEYS = frozenset(
    {"row", "id", "prediction", "bounds", "conditions", "verdict", "warnings", "obligations"}
)
WORK_UNDONE = "verdict: certified, with work undone"


class Entry(NamedTuple):
    """One row's line in rows.jsonl, results.jsonl and certificates.jsonl."""

    row: Record
    result: Record
    certificate: Record


def check_prediction(row: Row, entry: Entry) -> None:
    result = entry.result
    row_id, result_id = (typed(r["id"], str) if "id" in r else None for r in (entry.row, result))
    need(result_id == row_id, "id: it is not the row's")
    need(result["prediction"] == row.prediction, "prediction: it is another class")

    stated = {}
    for name, ends in typed(result.get("bounds", {}), dict).items():
        feature = row.model.features[name]
        need(isinstance(feature, NumericFeature), "bounds: wrong")
        stated[name] = [feature.value_of(end) for end in typed(ends, list)]
    widened = {name: domain.bounds() for name, domain in row.widened_domains().items()}
    need(stated == widened, "bounds: wrong")


def check_warnings(row: Row, result: Record) -> None:
    """The report says that these rows carry a warning. Its words are for people, and not checked."""
    if typed_list(result["warnings"], str):
        return
    need(not row.widened_domains(), "warnings: none, though the row is beyond the bounds")
    need(not row.model.is_excluded(row.cells), "warnings: none, though the row meets an exclusion")
    is_close = isinstance(row, BinaryRow) and row.slack < row.model.rounding_error
    need(not is_close, "warnings: none, though the score is within the rounding error")


def check_change_is_within_limits(model: Model, result: Record) -> None:
    """Beyond them the model is not known to be the estimator, so the change may do nothing."""
    changes = result["action"]["changes"] if "action" in result else {}
    for name in model.limits.keys() & changes.keys():
        feature = model.features[name]
        is_within = model.is_within_limits(name, feature.value_of(changes[name]))
        need(is_within, f"changes: {name} is beyond the model's limits", UNCONFIRMED)


def check_nothing_suspected_moves(model: Model, result: Record) -> None:
    """Of a record that has no warning, and whose changes are by feature."""
    moved = set(result["action"]["changes"]) if "action" in result else set().union(*result["cxps"])
    if "no_flip" in result:
        moved.update(result["no_flip"].get("changes", ()))
    for columns in model.suspected:
        features = set(map(model.feature_with, columns)) - {None}
        is_in_doubt = len(features) > 1 and not features.isdisjoint(moved)
        need(not is_in_doubt, "warnings: none, though a change moves a suspected column")


def check_conditions(row: Row, result: Record, needed: Collection[str]) -> None:
    conditions = typed(result["conditions"], dict)
    need(all(name in conditions for name in needed), "conditions: one is absent")
    for name, condition in conditions.items():
        holds = row.condition_holds(name, typed(condition, str))
        need(holds, f"conditions: {condition} does not hold")


def check_verdict(result: Record, flags: Collection[str] = ()) -> None:
    """A certified record has every obligation confirmed, and each of these flags true."""
    done = [typed(result[flag], bool) for flag in flags]
    done.append("prediction" in confirmed_claims(result))
    for obligation in typed_list(result["obligations"], dict):
        done.append(obligation["status"] == "confirmed")
    need(all(done) or result["verdict"] != "certified", WORK_UNDONE)


def confirmed_claims(result: Record) -> set[str]:
    obligations = typed_list(result["obligations"], dict)
    return {typed(o["claim"], str) for o in obligations if o["status"] == "confirmed"}


def check_nothing_is_left(entry: Entry, result_keys: Collection[str]) -> None:
    verdict = entry.result["verdict"]
    need(verdict == "certified", f"verdict: {verdict}", UNCONFIRMED)
    only_keys(entry.row, {"row", "id", "cells"}, UNCONFIRMED)
    only_keys(entry.result, result_keys, UNCONFIRMED)
    only_keys(entry.certificate, {"row", "order", "tree"}, UNCONFIRMED)
    for obligation in entry.result["obligations"]:
        only_keys(obligation, {"claim", "status", "oracle", "detail"}, UNCONFIRMED)

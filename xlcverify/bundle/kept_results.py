"""The results of the rows that an earlier run finished, made again from their stored records.

A result that is made here gives back the record that it was made from, or the row is refused.
"""

import json
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from xlcverify.bundle.lines import Lines, Storable
from xlcverify.claims.verdicts import Obligation
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.text.words import in_words, terms_among
from xlcverify.model.view import places_of_columns, view_of
from xlcverify.results.action import Change
from xlcverify.results.base import Head, RowError
from xlcverify.results.certificate import Certificate
from xlcverify.results.no_flip import NoFlipFinding
from xlcverify.results.precision import Paxp
from xlcverify.results.reasons import Reason, Reasons
from xlcverify.results.rules import witnesses_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal

Record = Mapping[str, Any]


def result_from(lines: Lines, model: Model) -> Storable | None:
    """None if the result's line is not one that a result gives."""
    try:
        record = json.loads(lines.result)
        result = _result(record, model, lines.row)
        return result if json.loads(json.dumps(result.to_dict())) == record else None
    except (ArithmeticError, AttributeError, InputError, LookupError, TypeError, ValueError):
        return None


def _result(record: Record, model: Model, row_line: bytes) -> Storable:
    if "error" in record:
        return RowError(row=record["row"], id=record.get("id"), error=record["error"])
    if "reasons" in record:
        return _reasons(record, model)
    if model.has_text:
        raw = RawRow(record["row"], json.loads(row_line)["cells"], "the stored row")
        model = in_words(read_row(model, raw)).model
    return _certificate(record, view_of(model))


def _whole(text: str | None) -> int | None:
    """``int`` alone refuses a long number."""
    return None if text is None else int(Decimal(text))


def _ratio(text: str) -> Fraction:
    numerator, denominator = text.split("/")
    return Fraction(int(Decimal(numerator)), int(Decimal(denominator)))


def _ratio_or_none(text: str | None) -> Fraction | None:
    return _ratio(text) if text else None


def _ratios(texts: Mapping[str, str] | None) -> dict[str, Fraction] | None:
    return None if texts is None else {name: _ratio(text) for name, text in texts.items()}


def _obligation(record: Record) -> Obligation:
    return Obligation(
        record["claim"],
        record["status"],
        record.get("oracle"),
        record["detail"],
        record.get("counterexample"),
    )


def _head(record: Record) -> Head:
    return Head(
        row=record["row"],
        id=record.get("id"),
        prediction=record["prediction"],
        versus=record.get("versus"),
        obligations=tuple(map(_obligation, record["obligations"])),
        warnings=tuple(record["warnings"]),
        bounds={name: tuple(ends) for name, ends in record.get("bounds", {}).items()},
        checked=True,
        text_domain=record.get("text_domain"),
    )


def _other_class(record: Record, model: Model) -> str:
    """What a change gives, in words."""
    prediction = record["prediction"]
    if len(model.classes) == 2:
        return literal(next(label for label in model.classes if label != prediction))
    if "versus" in record:
        return f"{literal(record['versus'])} ahead of {literal(prediction)}"
    return "another class"


def _precision_fields(record: Record) -> dict[str, Any]:
    if "precision" not in record:
        return {}
    return {
        "precision": tuple(record["precision"]),
        "precision_exact": _ratio_or_none(record["precision_exact"]),
        "distribution": record["distribution"],
        "distribution_sha256": record.get("distribution_sha256"),
    }


def _paxp(record: Record) -> Paxp:
    return Paxp(
        **_head(record),
        **_precision_fields(record),
        explanation=tuple(record["explanation"]),
        conditions={name: record["conditions"][name] for name in record["explanation"]},
        delta=_ratio(record["delta_exact"]),
        minimal=record["minimal"],
        proved_minimal=record["proved_minimal"],
    )


def _certificate(record: Record, model: Model) -> Certificate:
    only_in_paxp = set(record.get("explanation", ())).difference(*record["axps"])
    conditions = {n: text for n, text in record["conditions"].items() if n not in only_in_paxp}
    witnesses = ((each["changes"], each["prediction"]) for each in record.get("witnesses", ()))
    claims = {obligation["claim"] for obligation in record["obligations"]}
    return Certificate(
        **_head(record),
        method=record["method"],
        exact=record["exact"],
        necessary=tuple(record["necessary"]),
        irrelevant=tuple(record["irrelevant"]),
        undecided=tuple(record["undecided"]),
        count=_whole(record["count"]),
        ffa=record["ffa"],
        wffa=record["wffa"],
        ffa_exact=_ratios(record["ffa_exact"]),
        wffa_exact=_ratios(record["wffa_exact"]),
        count_estimate=_whole(record.get("count_estimate")),
        margin=record.get("margin"),
        confidence=record.get("confidence"),
        samples=record.get("samples"),
        seed=record.get("seed"),
        counted=record.get("counted", False),
        complete=record["complete"],
        conditions=conditions,
        changes=record["changes"],
        paxp=_paxp(record) if "explanation" in record else None,
        witnesses=witnesses_of(witnesses),
        no_flip=NoFlipFinding._from_dict(record["no_flip"]) if "no_flip" in record else None,
        _smallest="axp-smallest" in claims,
        _other=_other_class(record, model),
        _names=model.feature_names,
        _axps=[model.set_of(names) for names in record["axps"]],
        _cxps=[model.set_of(names) for names in record["cxps"]],
        _evidence=None,
    )


def _reason(record: Record) -> Reason:
    exact = record["score_exact"]
    return Reason(**{**record, "score_exact": _ratio_or_none(exact)})


def _reasons(record: Record, model: Model) -> Reasons:
    action = record["action"]
    places = places_of_columns(view_of(model))
    return Reasons(
        **_head(record),
        **_precision_fields(record),
        rank=record["rank"],
        top=record["top"],
        reasons=tuple(map(_reason, record["reasons"])),
        addition=tuple(record["addition"]),
        conditions=record["conditions"],
        action=Change(
            outcome=action["outcome"],
            changes=action["changes"],
            before=action["before"],
            steps=action["steps"],
            immutable=tuple(action["immutable"]),
            rise_only=tuple(action["rise_only"]),
            fall_only=tuple(action["fall_only"]),
            derived=action.get("derived", {}),
            edited=action.get("edited", {}),
            deleted={name: tuple(words) for name, words in action.get("deleted", {}).items()},
            _other=_other_class(record, model),
            _features=len({places.get(name, name) for name in action["changes"]}),
            _terms=terms_among(model, action["changes"]),
        ),
        reference=record.get("reference"),
        counted=record.get("counted", False),
    )

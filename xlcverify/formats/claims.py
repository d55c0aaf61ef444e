"""Another tool's claims: JSON Lines of this tool's records, or xpxlc's ``Expl:`` lines."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from typing import Any, get_args

from xlcverify.formats import files, json_lines
from xlcverify.formats import strict_json as js
from xlcverify.model.categorical import Categorical, label_of
from xlcverify.model.claims import Action, ActionOutcome, Inflated, Listing, Minimality
from xlcverify.model.classifier import Model, require_distinct
from xlcverify.model.constraints import constraints_for
from xlcverify.model.distribution import exact_delta
from xlcverify.model.errors import InputError, located
from xlcverify.model.sets import KIND_NAMES, Kind, mask_of
from xlcverify.model.steps import exact_steps
from xlcverify.model.text import quoted

_LIMITS = ("immutable", "rise_only", "fall_only")
_EXPL = re.compile(r"\s*Expl(?:_\([^)]*\))?:(.*)")
_LITERAL = re.compile(r"\s*(?:'(.*?)'|([^\s=]+))=(?:'(.*?)'(?=\s|$)|(\S*))")


@dataclass
class Stated:
    """One claim as it was written. ``row`` is None for an ``Expl:`` line, which names no row.

    ``numbers`` holds stated counts and sizes, ``shares`` attributions by key and feature, and
    ``values`` the categories that an ``Expl:`` line says the row has.
    """

    number: int
    place: str
    row: int | None
    prediction: str | None = None
    listings: dict[Kind, Listing] = field(default_factory=dict)
    conditions: dict[int, str] = field(default_factory=dict)
    changes: dict[int, str | None] = field(default_factory=dict)
    values: dict[int, set[str]] = field(default_factory=dict)
    counted: Kind | None = None
    numbers: dict[str, Fraction] = field(default_factory=dict)
    shares: dict[str, dict[int, Fraction]] = field(default_factory=dict)
    fixed: int | None = None
    precision: tuple[Fraction, Fraction] | None = None
    precision_exact: Fraction | None = None
    delta: Fraction | None = None
    minimal: Minimality | None = None
    distribution: str = "uniform"
    inflated: Sequence[Inflated] = ()
    action: Action | None = None
    versus: str | None = None
    witnesses: Sequence[tuple[dict[int, str | None], str | None]] = ()


def _set(model: Model, names: object) -> int:
    listed = [js.text(name) for name in js.sequence(names)]
    require_distinct("feature", listed)
    return model.set_of(listed)


def _by_index(model: Model, values: object) -> dict[int, Any]:
    return {
        model.set_of(name).bit_length() - 1: value for name, value in js.mapping(values).items()
    }


def _cells(model: Model, changes: object) -> dict[int, str | None]:
    return {index: label_of(cell) for index, cell in _by_index(model, changes).items()}


def _witness(model: Model, value: object) -> tuple[dict[int, str | None], str | None]:
    witness = js.record(value, ["changes"], ["prediction"])
    label = model.class_named(witness["prediction"]) if "prediction" in witness else None
    return _cells(model, witness["changes"]), label


def _inflated(model: Model, value: object) -> Inflated:
    rule = js.record(value, ["conditions"], ["narrowed"])
    amounts = {i: js.number(n) for i, n in _by_index(model, rule.get("narrowed", {})).items()}
    if min(amounts.values(), default=0) < 0:
        raise InputError("'narrowed' is below 0; correct it")
    return Inflated(
        {i: js.text(t) for i, t in _by_index(model, rule["conditions"]).items()}, amounts
    )


def _action(model: Model, record: Mapping[str, Any]) -> Action:
    """The changed features of an action are not claimed to be a CXp, which knows no constraints."""
    stated = js.record(record["action"], (), ("outcome", "changes", "before", "steps", *_LIMITS))
    if record.keys() & {"axps", "cxps", "count"} or record.get("kind", "cxp") != "cxp":
        raise InputError("an action is a claim of its own; give lists and counts another line")
    limits = ([js.text(name) for name in js.sequence(stated.get(key, []))] for key in _LIMITS)
    immutable, rise_only, fall_only = limits
    steps = exact_steps(model, js.mapping(stated.get("steps", {})))
    changes = {i: str(label_of(c)) for i, c in _by_index(model, stated.get("changes", {})).items()}
    outcome = js.choice(stated.get("outcome", "change"), get_args(ActionOutcome))
    listed = [_set(model, names) for names in js.sequence(record.get("explanations", []))]
    again = _by_index(model, record.get("changes", changes and stated["changes"]))
    if (outcome == "change") != bool(changes) or any(mask != mask_of(changes) for mask in listed):
        raise InputError("the action's outcome, changes and explanation disagree; correct them")
    if changes and js.flag(record.get("complete", False)):
        raise InputError("a change is not claimed to be the only one; remove 'complete'")
    if {index: str(label_of(cell)) for index, cell in again.items()} != changes:
        raise InputError("'changes' differs from the action's; keep one")
    constraints = constraints_for(model, immutable, rise_only, fall_only, steps)
    if not (before := _cells(model, stated.get("before", {}))).keys() <= changes.keys():
        raise InputError("'before' names a feature that does not change; remove it")
    return Action(constraints, outcome, changes, _by_index(model, steps), before)


def _lists(model: Model, record: Mapping[str, Any], claim: Stated) -> None:
    complete = js.flag(record.get("complete", False))
    kind: Kind = js.choice(record.get("kind", "axp"), list(KIND_NAMES))
    given = {k: record[f"{k}s"] for k in KIND_NAMES if f"{k}s" in record}
    if kind in given and "explanations" in record:
        raise InputError(f"'{kind}s' and 'explanations' are the same list; keep one")
    # Beside a PAXp, 'minimal' speaks of that.
    smallest = (
        "explanations" in record or (bool(given) and "explanation" not in record)
    ) and js.choice(record.get("minimal", "subset"), ["subset", "smallest"]) == "smallest"
    for which, sets in (
        given | ({kind: record["explanations"]} if "explanations" in record else {})
    ).items():
        masks = [_set(model, names) for names in js.sequence(sets)]
        if masks or complete:
            claim.listings[which] = Listing(masks, complete, smallest and bool(masks))
        elif not given:
            raise InputError(
                'an empty list without "complete": true claims nothing; add that, or remove the line'
            )
    if record.get("count") is not None:
        if not complete and "ffa" not in record and "ffa_exact" not in record:
            raise InputError(
                'a count without "complete": true claims nothing; add that, or remove the count'
            )
        claim.counted = kind
        claim.numbers = {
            k: js.number(record[k])
            for k in ("count", "smallest", "largest")
            if record.get(k) is not None
        }


def _probable(model: Model, record: Mapping[str, Any], claim: Stated) -> None:
    claim.fixed = _set(model, record["explanation"])
    if (precision := record.get("precision")) is not None:
        ends = [
            js.number(end)
            for end in (precision if isinstance(precision, list | tuple) else [precision] * 2)
        ]
        if len(ends) != 2:
            raise InputError("'precision' must be a number or [lower, upper]; correct it")
        claim.precision = ends[0], ends[1]
    if record.get("precision_exact") is not None:
        claim.precision_exact = js.number(record["precision_exact"])
    if (delta := record.get("delta_exact", record.get("delta"))) is not None:
        claim.delta = exact_delta(delta)
        claim.minimal = record.get("minimal") and js.choice(record["minimal"], get_args(Minimality))
    if claim.precision is None and claim.precision_exact is None and claim.delta is None:
        raise InputError(
            "an 'explanation' needs a 'delta' or a 'precision'; for an AXp, write 'explanations'"
        )
    claim.distribution = js.text(record.get("distribution", "uniform"))


def _from_record(model: Model, number: int, place: str, record: Mapping[str, Any]) -> Stated:
    with located(place):
        if "row" not in record:
            raise InputError("'row' is required; add it, counting from 1")
        claim = Stated(number, place, js.row_number(record["row"]))
        if record.get("prediction") is not None:
            with located("the prediction"):
                claim.prediction = model.class_named(record["prediction"])
        if record.get("versus") is not None:
            with located("'versus'"):
                claim.versus = model.class_named(record["versus"])
        if "reasons" in record:
            raise InputError(
                "reasons are confirmed from their bundle; use 'reasons -o' and 'recheck'"
            )
        if record.get("action") is not None:
            claim.action = _action(model, record)
        else:
            _lists(model, record, claim)
        claim.inflated = [
            _inflated(model, rule) for rule in js.sequence(record.get("inflated", []))
        ]
        for key in ("ffa", "wffa", "ffa_exact", "wffa_exact"):
            if record.get(key) is not None:
                claim.shares[key] = {
                    i: js.number(value) for i, value in _by_index(model, record[key]).items()
                }
        if "explanation" in record:
            _probable(model, record, claim)
        claim.conditions = {
            i: js.text(text) for i, text in _by_index(model, record.get("conditions", {})).items()
        }
        claim.changes = _cells(model, record.get("changes", {}))
        claim.witnesses = [_witness(model, w) for w in js.sequence(record.get("witnesses", []))]
        cxps = list(claim.listings.get("cxp", Listing([])).sets)
        if [mask_of(cells) for cells, _ in claim.witnesses] not in ([], cxps):
            raise InputError(
                "'witnesses' needs, for each CXp, a cell for just its features; correct it"
            )
        if claim.changes and not (cxps or claim.action):
            raise InputError("'changes' claims nothing without a CXp; add one, or remove it")
        stated = claim.listings, claim.shares, claim.counted, claim.action, claim.inflated
        if not any(stated) and claim.fixed is None:
            raise InputError(
                "the record claims nothing; give it 'explanations', 'ffa' or 'explanation'"
            )
    return claim


def _from_expl(model: Model, number: int, place: str, text: str) -> Stated:
    """xpxlc may put ?? for the feature's name inside a value and drop the spaces, or use indexes."""
    claim, names, position = Stated(number, place, None), [], 0
    with located(place):
        while text[position:].strip():
            if not (match := _LITERAL.match(text, position)):
                raise InputError(f"cannot read {quoted(text[position:].strip())}; write NAME=VALUE")
            position, name, value = (
                match.end(),
                match[1] or match[2] or "",
                match[3] or match[4] or "",
            )
            numbered = (
                name not in model.feature_names
                and re.fullmatch("v[0-9]{1,6}", name)
                and int(name[1:]) < len(model.features)
            )
            names.append(model.feature_names[int(name[1:])] if numbered else name)
            index = model.set_of(names[-1]).bit_length() - 1
            if isinstance(feature := model.features[index], Categorical):
                spelt = "".join(value.replace("??", name).split())
                labels = enumerate(feature.weights)
                claim.values[index] = {
                    label
                    for i, label in labels
                    if (str(i) if numbered else "".join(label.split())) == spelt
                }
        claim.listings["axp"] = Listing([_set(model, names)])
    return claim


def _from_file(model: Model, path: files.StrPath) -> Iterator[Stated]:
    with files.open_binary(path) as stream, files.decoded(stream) as text, files.file_errors(path):
        head: list[str] = []
        for line in text:
            head.append(line)
            if line.strip() and not line.lstrip().startswith(("#", "//")):
                break
        if head and head[-1].lstrip()[:1] in ("{", "["):
            found = json_lines.records(chain(head, text), path)
            yield from (_from_record(model, number, *item) for number, item in enumerate(found, 1))
            return
        lines = (
            (n, match[1])
            for n, line in enumerate(chain(head, text), 1)
            if (match := _EXPL.match(line))
        )
        for number, (line_number, rest) in enumerate(lines, 1):
            yield _from_expl(model, number, f"{files.display_name(path)}, line {line_number}", rest)


def read_claims(source: Any, model: Model) -> list[Stated]:
    """From a file's path, or from records and results."""
    if isinstance(source, str | os.PathLike):
        claims, name = list(_from_file(model, source)), files.display_name(source)
    else:
        items: Sequence[Any] = (
            [source] if isinstance(source, Mapping) or hasattr(source, "verdict") else list(source)
        )
        records = (
            item.to_dict() if hasattr(item, "verdict") else js.mapping(item) for item in items
        )
        claims, name = (
            [_from_record(model, n, f"claim {n}", r) for n, r in enumerate(records, 1)],
            "the claims",
        )
    if not claims:
        raise InputError(
            f"{name}: there are no claims; give JSON Lines of records, or xpxlc's Expl: lines"
        )
    return claims

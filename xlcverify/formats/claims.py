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
from xlcverify.model.categorical import Categorical, label_of, spelling_key
from xlcverify.model.claims import Listing, Minimality
from xlcverify.model.classifier import Model, require_distinct
from xlcverify.model.distribution import exact_delta
from xlcverify.model.errors import InputError, located
from xlcverify.model.sets import KIND_NAMES, Kind
from xlcverify.model.text import quoted, some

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


def _set(model: Model, names: object) -> int:
    listed = [js.text(name) for name in js.sequence(names)]
    require_distinct("feature", listed)
    return model.set_of(listed)


def _by_index(model: Model, values: object) -> dict[int, Any]:
    return {
        model.set_of(name).bit_length() - 1: value for name, value in js.mapping(values).items()
    }


def _label(model: Model, value: object) -> str:
    text = str(label_of(value))
    matches = [label for label in model.classes if label == text] or [
        c for c in model.classes if spelling_key(c) == spelling_key(text)
    ]
    if len(matches) != 1:
        raise InputError(
            f"the prediction {quoted(text)} is not a class; use one of {some(model.classes)}"
        )
    return matches[0]


def _lists(model: Model, record: Mapping[str, Any], claim: Stated) -> None:
    complete = js.flag(record.get("complete", False))
    kind: Kind = js.choice(record.get("kind", "axp"), list(KIND_NAMES))
    given = {k: record[f"{k}s"] for k in KIND_NAMES if f"{k}s" in record}
    smallest = (
        "explanations" in record
        and js.choice(record.get("minimal", "subset"), ["subset", "smallest"]) == "smallest"
    )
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
            claim.prediction = _label(model, record["prediction"])
        _lists(model, record, claim)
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
        claim.changes = {
            i: label_of(cell) for i, cell in _by_index(model, record.get("changes", {})).items()
        }
        if not (claim.listings or claim.shares or claim.counted or claim.fixed is not None):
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
            position, name, value = match.end(), match[1] or match[2], match[3] or match[4] or ""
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

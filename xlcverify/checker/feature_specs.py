"""Reading one feature of a model file.

A feature is first put in its *normal form*, with exact numbers and every default filled in. The
fingerprint is taken of that form, and the terms are built from it alone. So two files with the same
fingerprint have the same domains and scores, however they are spelt.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from xlcverify.checker.arithmetic import ROUNDINGS, End, Grid, exact, ratio_text
from xlcverify.checker.curves import Curve, cut_into_monotone_pieces
from xlcverify.checker.features import (
    BinnedFeature,
    CategoricalFeature,
    Feature,
    Line,
    NumericFeature,
    Piece,
)
from xlcverify.checker.findings import (
    MALFORMED,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
    without_repeats,
)
from xlcverify.checker.labels import Labels
from xlcverify.checker.links import link_of
from xlcverify.checker.text import text_form

# A weight is a number, or with several classes a list of them. A Pick makes one number of it.
ReadWeight = Callable[[Json], object]
Pick = Callable[[Json], Fraction]

CATEGORICAL_KEYS = {"name", "kind", "missing", "weights", "other", "types", "columns"}
NUMERIC_KEYS = {"name", "kind", "missing", "special", "inputs", "integer"}
KEYS_OF_KIND = {
    "real": {"weight", "lower", "upper"},
    "binned": {"edges", "weights", "closed"},
    "piecewise": {"pieces"},
    "curved": {"pieces"},
}


def normal_form(spec: Record, inputs: str, weight: ReadWeight) -> Record:
    if spec["kind"] == "text":
        return text_form(spec, weight)
    form: Record = {"name": typed(spec["name"], str), "kind": spec["kind"]}
    form["missing"] = weight(spec["missing"]) if "missing" in spec else None
    if spec["kind"] == "categorical":
        only_keys(spec, CATEGORICAL_KEYS)
        form["other"] = weight(spec["other"]) if "other" in spec else None
        form["weights"] = {label: weight(w) for label, w in spec["weights"].items()}
        return form

    only_keys(spec, NUMERIC_KEYS | KEYS_OF_KIND[spec["kind"]])
    codes = spec.get("special", {}).items()
    form["special"] = without_repeats((ratio_text(exact(code)), weight(w)) for code, w in codes)
    form["inputs"] = spec.get("inputs", inputs)
    form["integer"] = typed(spec.get("integer", False), bool)
    if spec["kind"] == "binned":
        form["edges"] = [exact(edge) for edge in typed(spec["edges"], list)]
        form["weights"] = [weight(w) for w in typed(spec["weights"], list)]
        form["closed"] = spec.get("closed", "left")
    elif spec["kind"] == "real":
        form.update(line_form(spec, weight))
    else:
        read = curve_form if spec["kind"] == "curved" else piece_form
        form["pieces"] = [read(piece, weight) for piece in typed_list(spec["pieces"], dict)]
    return form


def line_form(spec: Record, weight: ReadWeight) -> Record:
    return {
        "lower": exact(spec["lower"]),
        "upper": exact(spec["upper"]),
        "weight": weight(spec["weight"]),
    }


def piece_form(spec: Record, weight: ReadWeight) -> Record:
    only_keys(spec, {"lower", "upper", "weight", "offset"})
    return {**line_form(spec, weight), "offset": weight(spec["offset"])}


def curve_form(spec: Record, weight: ReadWeight) -> Record:
    only_keys(spec, {"lower", "upper", "offset", "weights"})
    return {
        "lower": exact(spec["lower"]),
        "upper": exact(spec["upper"]),
        "offset": weight(spec["offset"]),
        "weights": {text: weight(w) for text, w in typed(spec["weights"], dict).items()},
    }


def labels_of(spec: Record) -> Labels:
    listed = spec["weights"] if "weights" in spec else spec["categories"]
    one_hot = typed_list([*typed(spec.get("columns", {}), dict).values()], str)
    return Labels(listed, typed(spec.get("types", {}), dict), one_hot)


def build_feature(form: Record, pick: Pick) -> Feature:
    """A categorical feature's form also needs its `labels`, which are outside the fingerprint."""
    if form["kind"] == "link":  # Only a view has these.
        columns = [build_feature(column, pick) for column in form["columns"]]
        return link_of(columns, form["combinations"])
    name = form["name"]
    missing = None if form["missing"] is None else pick(form["missing"])
    if form["kind"] == "categorical":
        other = None if form["other"] is None else pick(form["other"])
        terms = {label: pick(weight) for label, weight in form["weights"].items()}
        return CategoricalFeature(name, missing, terms, other, form["labels"])

    grid = Grid(ROUNDINGS[form["inputs"]], form["integer"])
    codes = {exact(code): pick(weight) for code, weight in form["special"].items()}
    if form["kind"] == "binned":
        binned = BinnedFeature(name, missing, grid, bins_of(form, grid, pick), codes)
        check_domain(binned, [])
        return binned

    pieces = []
    bounds = []
    for piece in form.get("pieces", [form]):
        pieces.append(Piece(End(piece["lower"]), End(piece["upper"]), term_of(piece, pick)))
        bounds += [piece["lower"], piece["upper"]]
    feature = NumericFeature(name, missing, grid, pieces, codes)
    check_domain(feature, bounds)
    return cut_into_monotone_pieces(feature) if form["kind"] == "curved" else feature


def term_of(piece: Record, pick: Pick) -> Line | Curve:
    offset = pick(piece["offset"]) if "offset" in piece else Fraction(0)
    if "weights" in piece:
        return Curve(offset, {text: pick(weight) for text, weight in piece["weights"].items()})
    return Line(pick(piece["weight"]), offset)


def bins_of(form: Record, grid: Grid, pick: Pick) -> list[Piece]:
    edges = form["edges"]
    need(len(form["weights"]) == len(edges) + 1, "a bin needs one weight", MALFORMED)
    lower_side, upper_side = {"left": (0, -1), "right": (1, 0)}[form["closed"]]
    lowers = [End(-grid.largest()), *(End(edge, lower_side) for edge in edges)]
    uppers = [*(End(edge, upper_side) for edge in edges), End(grid.largest())]
    return [
        Piece(lower, upper, Line(Fraction(0), pick(weight)))
        for lower, upper, weight in zip(lowers, uppers, form["weights"])
    ]


def check_domain(feature: NumericFeature, bounds: list[Fraction]) -> None:
    """Each piece has a value and each bound is one, so a point attains every extreme term."""
    pieces = feature.pieces
    none_is_empty = all(part.lower <= part.upper for part in map(feature.narrowed, pieces))
    ascending = all(left.upper < right.lower for left, right in zip(pieces, pieces[1:]))
    can_be_taken = all(feature.value_of(ratio_text(x)) == x for x in [*bounds, *feature.codes])
    no_bound_is_a_code = feature.codes.keys().isdisjoint(bounds)
    is_valid = pieces and none_is_empty and ascending and can_be_taken and no_bound_is_a_code
    need(is_valid, "a bad bound or code", MALFORMED)

"""The definitions, straight from a model's JSON and with none of the package's code."""

from fractions import Fraction
from itertools import combinations, product


def term(feature, cell):
    if cell is None:
        return Fraction(feature["missing"])
    if feature["kind"] == "categorical":
        return Fraction(feature["weights"].get(cell, feature.get("other")))
    x = Fraction(cell)
    for code, weight in feature.get("special", {}).items():
        if Fraction(code) == x:
            return Fraction(weight)
    if feature["kind"] == "real":
        return Fraction(feature["weight"]) * x
    if feature["kind"] == "binned":
        left = feature.get("closed", "left") == "left"
        passed = sum(x >= Fraction(e) if left else x > Fraction(e) for e in feature["edges"])
        return Fraction(feature["weights"][passed])
    (piece,) = (p for p in feature["pieces"] if Fraction(p["lower"]) <= x <= Fraction(p["upper"]))
    return Fraction(piece["weight"]) * x + Fraction(piece["offset"])


def cells(feature):
    """One cell per category, bin and code, and the ends and middle of each interval."""
    if feature["kind"] == "categorical":
        found = [*feature["weights"], *(["unlisted"] if "other" in feature else [])]
    elif feature["kind"] == "binned":
        edges = [Fraction(edge) for edge in feature["edges"]]
        if feature.get("closed", "left") == "left":
            found = [str(x) for x in (edges[0] - 1, *edges)]
        else:
            found = [str(x) for x in (*edges, edges[-1] + 1)]
    else:
        spans = [
            (Fraction(p["lower"]), Fraction(p["upper"])) for p in feature.get("pieces", [feature])
        ]
        found = [str(x) for low, high in spans for x in (low, (low + high) / 2, high)]
    return [*found, *feature.get("special", {}), *([None] if "missing" in feature else [])]


def decides(model, total):
    score = Fraction(model["bias"]) + total
    return model["classes"][score > 0 or (score == 0 and model.get("tie") == "positive")]


def predict(model, row):
    return decides(model, sum(term(f, row[f["name"]]) for f in model["features"]))


def explanations(model, row):
    """Every AXp and CXp, by trying every subset at both extremes of the free features."""
    label = predict(model, row)
    own = {f["name"]: term(f, row[f["name"]]) for f in model["features"]}
    terms = {f["name"]: [term(f, cell) for cell in cells(f)] for f in model["features"]}
    ends = [{name: pick(values) for name, values in terms.items()} for pick in (min, max)]
    subsets = [frozenset(c) for size in range(len(own) + 1) for c in combinations(own, size)]
    keeps = {
        s: all(
            decides(model, sum(own[n] if n in s else end[n] for n in own)) == label for end in ends
        )
        for s in subsets
    }
    everything = frozenset(own)
    axps = {s for s in subsets if keeps[s] and not any(keeps[s - {n}] for n in s)}
    cxps = {
        s
        for s in subsets
        if not keeps[everything - s] and all(keeps[everything - s | {n}] for n in s)
    }
    return axps, cxps


def precision(model, row, fixed):
    """The share of a discrete model's points that keep the prediction."""
    label = predict(model, row)
    axes = [
        [term(f, cell) for cell in ([row[f["name"]]] if f["name"] in fixed else cells(f))]
        for f in model["features"]
    ]
    outcomes = [decides(model, sum(point)) == label for point in product(*axes)]
    return Fraction(sum(outcomes), len(outcomes))

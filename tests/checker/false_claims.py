"""Claims that are only just false, which both checkers must reject."""

import math
from fractions import Fraction

import reference
from support import document, real, switch

BINS = {"name": "x", "kind": "binned", "edges": ["0.1"], "weights": ["-1", "1"]}
CODED = real("x", 1, -9, 9, special={"7": "-5"}, missing="-1")

# A feature whose cell is 5, a condition on it, and the exit code.
CONDITIONS = [
    (BINS, "x >= 0.1", 0),
    (BINS, '"x" > 0.1', 0),
    (BINS, "x > 0.0999999999999999999999", 1),
    (BINS, "x is a number", 1),
    (BINS, "x > 5", 1),
    (BINS, "0.1 <= x < 5", 1),
    (BINS, "y >= 0.1", 1),
    (BINS | {"closed": "right"}, "x >= 0.1", 1),
    (BINS | {"inputs": "float64"}, "x > 0.09999999999999999", 0),
    (BINS | {"inputs": "float64"}, "x >= 0.09999999999999999", 1),
    (BINS | {"inputs": "float32"}, "x >= 0.0999999999", 0),
    (BINS | {"integer": True}, "x > 0", 0),
    (BINS | {"integer": True}, "x >= 0", 1),
    (CODED, "x >= 5 (not 7)", 0),
    (CODED, "5 <= x < 7", 0),
    (CODED, "5 <= x <= 7", 1),
    (CODED, "x >= 5", 1),
    (CODED, "x >= 5 (not 5, 7)", 1),
    (CODED, "x > 4.99 (not 7)", 1),
    (CODED, "x is missing", 1),
]


def six_switches(draw):
    """A model, and three rows as CSV."""
    features = [switch(f"f{i}", *draw.sample(range(-9, 10), 2)) for i in range(6)]
    middle = Fraction(sum(int(w) for f in features for w in f["weights"].values()), 2)
    model = document(features, str(-middle), tie=draw.choice(["negative", "positive"]))
    lines = [[f["name"] for f in features], *(draw.choices(["on", "off"], k=6) for _ in "abc")]
    return model, "".join(",".join(line) + "\n" for line in lines)


def false_results(model, row, result, draw):
    """(key, changes to the record), each false by the definitions alone."""
    features = {f["name"]: f for f in model["features"]}
    cells = dict(zip(features, row["cells"], strict=True))
    hair = Fraction(1, 10**40)

    def ratio(x):
        return f"{x.numerator}/{x.denominator}"

    def toggled(names, name):
        return [n for n in names if n != name] if name in names else [*names, name]

    yield "row", result["row"] + 1
    yield "id", "someone else"
    yield "prediction", next(c for c in model["classes"] if c != result["prediction"])
    yield "count", str(int(result["count"]) + draw.choice([-1, 1]))
    yield "complete", False
    yield "exact", False
    yield "obligations", [*result["obligations"], {"claim": "ffa", "status": "unknown"}]
    yield "bounds", {draw.choice(list(features)): ["0", "1"]}
    for key in "axps", "cxps":
        sets = result[key]
        for i in draw.sample(range(len(sets)), min(3, len(sets))):
            yield key, sets[:i] + sets[i + 1 :]
            yield key, [*sets, sets[i][::-1]]
            yield key, [*sets[:i], toggled(sets[i], draw.choice(list(features))), *sets[i + 1 :]]
        if sets and len(longest := max(sets, key=len)) > len(sets[0]):
            yield key, [longest, *(s for s in sets if s != longest)]
    for name in draw.sample(list(features), 2):
        for key in "ffa", "wffa":
            yield key, result[key] | {name: math.nextafter(result[key][name], 2)}
            exact = result[key + "_exact"]
            yield key + "_exact", exact | {name: ratio(Fraction(exact[name]) + hair)}
        for key in "necessary", "irrelevant", "undecided":
            yield key, toggled(result[key], name)
    for name in result["axps"][0][:2]:
        yield "conditions", {n: c for n, c in result["conditions"].items() if n != name}
        other = next(c for c in features[name]["weights"] if c != cells[name])
        yield "conditions", result["conditions"] | {name: f"{name} = {other}"}
        yield "conditions", result["conditions"] | {name: f"{name} is missing"}
    for name in sorted(set().union(*result["cxps"]))[:2]:
        yield "changes", result["changes"] | {name: cells[name]}
        yield "changes", result["changes"] | {name: "unlisted"}
    if "explanation" not in result:
        return
    yield "proved_minimal", False
    fixed, delta = result["explanation"], Fraction(result["delta_exact"])
    true = reference.precision(model, cells, fixed)
    yield "delta", math.nextafter(result["delta"], 0)
    yield "delta_exact", ratio(true + hair)
    yield "precision_exact", ratio(true - hair)
    yield "precision", [math.nextafter(float(true), 2), 2]
    yield "precision", [0, math.nextafter(float(true), 0)]
    yield "distribution", "table.csv"
    for name in fixed:
        assert reference.precision(model, cells, toggled(fixed, name)) < delta
        yield "explanation", toggled(fixed, name)

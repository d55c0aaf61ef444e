"""The standalone checker accepts true `reasons` records, and rejects false ones."""

import json
import math
import random
import tempfile
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path

import pytest
import reference
from forging import (
    NAMES,
    STORED,
    STORED_ROWS,
    Bundle,
    false_certificates,
    ranking,
    reasons,
    run,
    verdict_with,
    write,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import examples, models_and_rows
from support import case, document, real, switch

from xlcverify.checker.row_checker import RowChecker

LIMITS = ("immutable", "rise_only", "fall_only")
HAIR = Fraction(1, 10**40)


def ratio(x):
    return f"{x.numerator}/{x.denominator}"


@pytest.fixture
def mixed(tmp_path):
    return reasons(tmp_path, *case("mixed"), "--top", "1", "--rank", "ffa")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rank", ["gap", "ffa", "shortfall"])
def test_every_case_is_accepted(tmp_path, name, rank):
    model, rows = case(name)
    marginals = ["--distribution", rows] * (rank == "shortfall")
    bundle = reasons(tmp_path, model, rows, "--top", "1", *ranking(rank, rows), *marginals)
    assert run(bundle.folder, "--model", model, "--rows", rows) == 0


@pytest.mark.parametrize(
    "options",
    [
        "--rank ffa --top 2",
        "--reference own.csv --distribution own.csv --top 1",
        "--immutable housing,cards --rise-only age,income --fall-only debt --no-precision",
        "--immutable income --fall-only age --step 0.3",
        "--class declined --wording wording.csv --id age",
    ],
)
def test_every_kind_of_feature_is_accepted(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "wording.csv", "feature,code,text\nincome,R1,Income is too low\n")
    bundle = reasons(tmp_path, STORED, STORED_ROWS, *options.split())
    assert run(bundle.folder, "--model", STORED, "--rows", "own.csv") == 0


@settings(max_examples=examples(30))
@given(models_and_rows(most=5), st.data())
def test_drawn_models_are_accepted(drawn, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    model, row = drawn
    model |= {"inputs": pick("decimal", "float64", "float32")}
    model |= pick({}, {}, {"rounding_error": "1e-40"}, {"rounding_error": "1"})
    limits = {}
    for f in model["features"]:
        kinds = LIMITS[:1] if f["kind"] == "categorical" else LIMITS
        limits.setdefault(pick(None, None, *kinds), []).append(f["name"])
        whole = all(
            "." not in x and "/" not in x for x in [row[f["name"]] or "", *f.get("special", {})]
        )
        if f["kind"] != "categorical" and whole:
            f["integer"] = pick(False, True)
    options = ["--top", pick(1, 2, 4), *pick([], ["--step", "0.3"], ["--step", "2"])]
    for key in limits.keys() - {None}:
        options += ["--" + key.replace("_", "-"), ",".join(limits[key])]
    tables = [row.values()], [[pick(*reference.cells(f)) for f in model["features"]] for _ in "ab"]
    own, other = (
        "".join(",".join(f'"{c or ""}"' for c in line) + "\n" for line in [row, *t]) for t in tables
    )
    with tempfile.TemporaryDirectory() as name:
        rank = pick("gap", "ffa", "shortfall")
        if any(f.get("integer") for f in model["features"]):
            other = own  # The drawn cells need not be whole.
        options += ranking(rank, write(Path(name) / "reference.csv", other))
        assert run(reasons(Path(name), model, own, *options).folder) == 0


def true_action(model, cells, action):
    """By the definitions, for a model whose domain is small and whose steps are 1."""
    features, label = {f["name"]: f for f in model["features"]}, reference.predict(model, cells)

    def allowed(n):
        if n in action["immutable"] or features[n]["kind"] == "categorical":
            return [] if n in action["immutable"] else list(features[n]["weights"])
        low = cells[n] if n in action["rise_only"] else features[n]["lower"]
        high = cells[n] if n in action["fall_only"] else features[n]["upper"]
        return [str(x) for x in range(int(low), int(high) + 1)]

    def flips(changes):
        return reference.predict(model, cells | changes) != label

    def clears(changes):
        terms = (reference.term(features[n], cell) for n, cell in (cells | changes).items())
        score, band = Fraction(model["bias"]) + sum(terms), Fraction(model["rounding_error"])
        return flips(changes) and (not band or abs(score) > band)

    def points(size):
        for names in combinations(features, size):
            for values in product(*map(allowed, names)):
                yield dict(zip(names, values, strict=True))

    def distance(n, cell):
        if features[n]["kind"] != "categorical":
            return abs(int(cell) - int(cells[n]))
        return abs(reference.term(features[n], cell) - reference.term(features[n], cells[n]))

    changes = action["changes"]
    if action["outcome"] != "change":
        everything = [p for size in range(len(features) + 1) for p in points(size)]
        wanted = "borderline" if any(map(flips, everything)) else "impossible"
        return not changes and not any(map(clears, everything)) and action["outcome"] == wanted
    if not all(cell in allowed(n) for n, cell in changes.items()) or not clears(changes):
        return False
    rivals = [p for size in range(len(changes)) for p in points(size)]
    for n, cell in changes.items():
        rivals += [changes | {n: c} for c in allowed(n) if distance(n, c) < distance(n, cell)]
    return not any(map(clears, rivals))


def other_actions(model, cells, action):
    """Actions that differ from this one in a constraint, the outcome or a change."""
    for outcome in {"change", "impossible", "borderline"} - {action["outcome"]}:
        yield action | {"outcome": outcome}
        yield action | {"outcome": outcome, "changes": {}, "before": {}, "steps": {}}
    for f in model["features"]:
        name, numeric = f["name"], f["kind"] != "categorical"
        for key in LIMITS if numeric else LIMITS[:1]:
            yield action | {key: sorted(set(action[key]) ^ {name})}
        rest = {n: cell for n, cell in action["changes"].items() if n != name}
        values = map(str, range(-4, 5)) if numeric else f["weights"]
        for changes in rest, *(rest | {name: cell} for cell in values):
            steps = {n: "1" for n in changes if n.startswith("x")}
            before = {n: cells[n] for n in changes}
            yield action | {"changes": changes, "before": before, "steps": steps}


def false_results(model, cells, result):
    """(key, value), each false by the definitions alone."""
    listed, addition, action = result["reasons"], result["addition"], result["action"]
    names = [reason["feature"] for reason in listed]
    yield "row", result["row"] + 1
    yield "id", "someone else"
    yield "prediction", next(c for c in model["classes"] if c != result["prediction"])
    yield "bounds", {"x0": ["-3", "4"]}
    yield "obligations", [*result["obligations"], {"claim": "ranking", "status": "unknown"}]
    yield "sufficient", not result["sufficient"]
    yield "top", len(listed) - 1
    yield "rank", "luck"
    true = Fraction(result["precision_exact"])
    yield "precision_exact", ratio(true - HAIR)
    yield "precision", [math.nextafter(float(true), 2), 2]
    yield "precision", [-1, math.nextafter(float(true), -1)]
    yield "distribution", "table.csv"
    for name in cells:
        yield "addition", [*addition, name]
    for name in addition:
        yield "addition", [n for n in addition if n != name]
    for name in names + addition:
        yield "conditions", {n: c for n, c in result["conditions"].items() if n != name}
        yield "conditions", result["conditions"] | {name: f"{name} is a number"}
    if len({reason["score"] for reason in listed}) > 1:
        yield "reasons", listed[::-1]
    for i, reason in enumerate(listed):
        yield "reasons", listed[:i] + listed[i + 1 :]
        yield "reasons", [*listed, reason]
        wrong = [{"feature": n} for n in cells if n != reason["feature"]]
        wrong += [{"score": math.nextafter(reason["score"], 0)}, {"score_exact": None}]
        wrong += [{"score_exact": ratio(Fraction(reason["score_exact"]) + HAIR)}]
        for change in *wrong, {"condition": f"{reason['feature']} is missing"}:
            yield "reasons", [*listed[:i], reason | change, *listed[i + 1 :]]
    for name, cell in action["changes"].items():
        yield "action", action | {"before": action["before"] | {name: cell}}
        yield "action", action | {"before": {}}
    for name in action["steps"]:
        yield "action", action | {"steps": {}}
        for size in "0", "-1":
            yield "action", action | {"steps": action["steps"] | {name: size}}


def small_bundle(folder, seed):
    draw = random.Random(seed)
    features = [real(f"x{i}", draw.choice([-2, -1, 1, 2]), -3, 3, integer=True) for i in range(2)]
    for i in range(2):
        weights = {label: str(draw.randrange(-4, 5)) for label in "abc"}
        features.append({"name": f"c{i}", "kind": "categorical", "weights": weights})
    keys = {"tie": draw.choice(["negative", "positive"]), "rounding_error": str(seed % 2 * 2)}
    model = document(features, str(draw.randrange(-2, 3)), **keys)
    lines = [[*map(str, draw.choices(range(-3, 4), k=2)), *draw.choices("abc", k=2)] for _ in "abc"]
    folder.mkdir()
    rows = write(folder / "own.csv", "".join(",".join(x) + "\n" for x in [["x0,x1,c0,c1"], *lines]))
    limits = ["--immutable", "c0,x1", "--rise-only", "x0"] if seed > 2 else ["--fall-only", "x1"]
    rank = ranking(["gap", "ffa", "shortfall"][seed % 3], rows)
    return model, reasons(folder, model, rows, "--top", 1 + seed % 2, "--step", 1, *rank, *limits)


@pytest.mark.long
def test_a_thousand_false_claims_are_rejected(tmp_path):
    tried, outcomes = Counter(), set()
    for seed in range(5):
        model, bundle = small_bundle(tmp_path / str(seed), seed)
        assert bundle.verdict() == 0
        bundle.manifest |= {"rows": 1, "files": {}}
        if (bundle.folder / "reference.json").exists():
            bundle.rehash("reference.json")
        streams = bundle.rows, bundle.results, bundle.certificates
        for row, result, proof in zip(*streams, strict=True):
            assert bundle.verdict(rows=[row], results=[result], certificates=[proof]) == 0
            cells = dict(zip(["x0", "x1", "c0", "c1"], row["cells"], strict=True))
            outcomes.add(result["action"]["outcome"])
            changes = list(false_results(model, cells, result))
            for action in other_actions(model, cells, result["action"]):
                if true_action(model, cells, action):
                    assert verdict_with(bundle, "results", result | {"action": action}) == 0
                else:
                    changes.append(("action", action))
            for key, value in changes:
                code = verdict_with(bundle, "results", result | {key: value})
                assert code in (1, 2), (seed, row, key, value)
                tried[key] += 1
            assert verdict_with(bundle, "results", result) == 0
            proofs = false_certificates(proof, random.Random(seed)) if proof["tree"] else []
            for key, value in proofs:
                code = verdict_with(bundle, "certificates", proof | {key: value})
                assert code in ([3] if value is None else [1]), (seed, row, key, value)
                tried[key] += 1
    assert outcomes == {"change", "impossible", "borderline"}
    assert tried.total() >= 1000
    assert len(tried) == 17
    print(f"tamperings: {tried.total()}")


def line(lower, upper, weight, offset):
    return {"lower": str(lower), "upper": str(upper), "weight": str(weight), "offset": str(offset)}


LINE = real("x", 1, -9, 9)
CODED = real("x", 1, -9, 9, special={"0": "5", "-1": "-5"}, missing="-1")
SHIFTED = {"name": "x", "kind": "piecewise", "pieces": [line(-9, 9, 1, "-0.1")]}
HILL = {"name": "x", "kind": "piecewise", "pieces": [line(-9, 5, 1, 0), line(6, 9, -1, 8)]}
BINS = {"name": "x", "kind": "binned", "edges": ["0.1", "0.2"], "weights": ["1", "-1", "1"]}


@pytest.mark.parametrize(
    ("feature", "keys", "cell", "step", "code"),
    [
        (LINE, {}, "0", "1e-30", 0),
        (LINE, {}, "1e-30", "1", 1),
        (LINE, {}, "-1e-30", "1", 1),
        (LINE, {"tie": "positive"}, "0", "1", 1),
        (LINE, {"tie": "positive"}, "-1", "1", 0),
        (LINE, {"tie": "positive"}, "-1", "0.5", 1),
        (LINE, {"rounding_error": "1"}, "-1", "1", 1),
        (LINE, {"rounding_error": "1"}, "-2", "1", 0),
        (LINE, {"rounding_error": "1"}, "-2", "0.5", 1),
        (LINE, {"rounding_error": "1"}, "-10", "10", 1),
        (LINE | {"integer": True}, {"tie": "positive"}, "-3", "3", 0),
        (LINE | {"integer": True}, {"tie": "positive"}, "-3", "2", 1),
        (LINE | {"integer": True}, {"tie": "positive"}, "-1", "0.5", 1),
        (CODED, {}, "-2", "1", 0),
        (CODED, {}, "-2", "0.5", 1),
        (CODED, {}, "-1", "1", 1),
        (CODED, {}, None, "1", 1),
        (SHIFTED, {}, "0", "0.1", 1),
        (SHIFTED, {"inputs": "float64"}, "0", "0.1", 0),
        (SHIFTED, {"inputs": "float32"}, "0", "0.1", 0),
        (SHIFTED, {"inputs": "float32"}, "0.099999994", "1e-30", 0),
        (SHIFTED, {"inputs": "float32"}, "0.09999999", "1e-30", 1),
        (SHIFTED, {"inputs": "float32"}, "0.05", "1e300", 0),
        (HILL, {}, "0", "1", 1),
        (HILL, {}, "8", "1", 0),
        (HILL, {}, "0", "5", 0),
        (HILL, {}, "5.5", "1", 1),
        (BINS, {}, "0.1", "0.1", 0),
        (BINS, {}, "0.1", "0.05", 1),
        (BINS, {}, "0.15", "1", 0),
        (BINS | {"closed": "right"}, {}, "0.15", "0.1", 1),
    ],
)
def test_a_change_is_the_least_at_its_step(tmp_path, feature, keys, cell, step, code):
    bundle = reasons(tmp_path, document([feature], **keys), "x\n5\n", "--no-precision")
    bundle.results[0]["action"] |= {"changes": {"x": cell}, "steps": {"x": step}}
    assert bundle.verdict() == code


@pytest.mark.parametrize("cell", ['""', "0"])
def test_a_missing_value_or_a_code_moves_only_if_it_is_free(tmp_path, cell):
    bundle = reasons(tmp_path, document([CODED]), f"x\n{cell}\n")
    action = bundle.results[0]["action"]
    assert (action["outcome"], bundle.verdict()) == ("change", 0)
    for key in LIMITS:
        bundle.results[0]["action"] = action | {key: ["x"]}
        assert bundle.verdict() == 1
        bundle.results[0]["action"] |= {"outcome": "impossible", "changes": {}}
        bundle.results[0]["action"] |= {"before": {}, "steps": {}}
        assert bundle.verdict() == 0


def test_blank_unlisted_and_missing_categories_are_not_allowed(tmp_path):
    weights = {"a": "1", "": "-1", " ": "-1"}
    feature = {"name": "c", "kind": "categorical", "weights": weights}
    bundle = reasons(tmp_path, document([feature | {"other": "-1", "missing": "-1"}]), "c\na\n")
    action = bundle.results[0]["action"]
    assert (action["outcome"], bundle.verdict()) == ("impossible", 0)
    for cell in "", " ", "unlisted", None:
        action |= {"outcome": "change", "changes": {"c": cell}, "before": {"c": "a"}}
        assert bundle.verdict() == 1


def test_a_change_may_use_the_widened_interval(tmp_path):
    bundle = reasons(tmp_path, document([real("x", 1, -1, 1)], "-3"), "x\n5\n")
    (result,) = bundle.results
    assert (result["action"]["changes"], bundle.verdict()) == ({"x": "3"}, 0)
    assert bundle.verdict(results=[result | {"bounds": {}}]) == 1


@pytest.mark.parametrize(
    ("bound", "cell", "least"), [(1, "5", "-0.51"), (2, "5", "-0.31"), (2, "2", "-0.11")]
)
def test_the_rounding_error_grows_on_a_widened_row(tmp_path, bound, cell, least):
    model = document([real("x", 1, -bound, bound)], rounding_error="0.1")
    bundle = reasons(tmp_path, model, f"x\n{cell}\n", "--step", "0.01")
    action = bundle.results[0]["action"]
    assert (action["changes"], bundle.verdict()) == ({"x": least}, 0)
    for step in Fraction(1, 100), Fraction(-1, 100):
        action["changes"] = {"x": ratio(Fraction(least) + step)}
        assert bundle.verdict() == 1


def test_the_rounding_error_grows_from_a_reach_of_zero(tmp_path):
    model = document([real("x", 1, 0, 0)], "-2", rounding_error="0.1")
    bundle = reasons(tmp_path, model, "x\n4.5\n", "--step", "0.01")
    assert (bundle.results[0]["action"]["changes"], bundle.verdict()) == ({"x": "1.39"}, 0)


def test_the_reasons_are_the_top_ones_and_ties_are_in_any_order(tmp_path):
    model = document([switch("a", 2), switch("b", 2), switch("c", 1), switch("d", 0)], "-0.5")
    bundle = reasons(tmp_path, model, "a,b,c,d\non,on,on,on\n", "--no-precision")
    (result,) = bundle.results
    a, b, c = result["reasons"]
    d = {"feature": "d", "condition": "d = on", "score": 0, "score_exact": "0/1"}
    result["conditions"]["d"] = "d = on"
    for top, listed, code in [
        (4, [b, a, c], 0),
        (1, [b], 0),
        (1, [c], 1),
        (2, [a, c], 1),
        (3, [a, b], 1),
        (3, [a, c, b], 1),
        (4, [a, b, c, d], 1),
    ]:
        assert bundle.verdict(results=[result | {"top": top, "reasons": listed}]) == code
    assert bundle.verdict(model=bundle.model | {"bias": "1"}) == 1


def test_an_addition_with_none_to_spare_may_not_be_smallest(tmp_path):
    model = document([switch("a", 4), switch("b", 3), switch("c", 2), switch("d", 2)], "-6.5")
    bundle = reasons(tmp_path, model, "a,b,c,d\non,on,on,on\n", "--top", "1")
    bundle.results[0]["conditions"] = {name: f"{name} = on" for name in "abcd"}
    for addition, code in (["b"], 0), (["c", "d"], 1), (["c"], 1):
        bundle.results[0]["addition"] = addition
        assert bundle.verdict() == code


def test_a_score_beyond_float64_is_the_largest_float(tmp_path):
    assert reasons(tmp_path, document([real("x", "1e400", -9, 9)]), "x\n5\n").verdict() == 0


def test_shortfalls_are_recounted_from_the_reference(tmp_path):
    model, rows = case("mixed")
    bundle = reasons(tmp_path, model, rows, "--reference", rows)
    assert bundle.verdict(results=[r | {"rank": "gap"} for r in bundle.results]) == 1
    table = json.loads((bundle.folder / "reference.json").read_bytes())
    table["counts"][0][0][1] += 1
    write(bundle.folder / "reference.json", json.dumps(table))
    bundle.rehash("reference.json")
    stored = RowChecker.from_stored(
        json.dumps(bundle.model).encode(), {"reference.json": json.dumps(table).encode()}, None
    )
    bundle.manifest["options"]["reference_sha256"] = stored.reference.fingerprint
    assert bundle.verdict() == 1
    del bundle.manifest["files"]["reference.json"]
    assert bundle.verdict() == 2


def test_ffa_without_a_certificate_is_unconfirmed_and_hides_nothing(mixed):
    mixed.certificates[0] |= {"order": None, "tree": None}
    mixed.results[0]["reasons"][0] |= {"score": 0.9, "score_exact": None}
    assert mixed.verdict() == 3
    mixed.results[0]["precision_exact"] = "1/7"
    assert mixed.verdict() == 1


def test_unknown_keys_and_other_verdicts_are_unconfirmed(mixed):
    result = mixed.results[0]
    for record in result, result["action"], result["reasons"][0], mixed.certificates[0]:
        record["axps"] = []
        assert mixed.verdict() == 3
        del record["axps"]
    result["reasons"][0] |= {"code": "R9", "text": "anything"}
    assert mixed.verdict() == 1
    mixed.manifest["options"]["wording"] = "0" * 64
    assert mixed.verdict() == 0
    result["verdict"] = "inconclusive"
    assert mixed.verdict() == 3


def test_no_claim_may_be_left_out(mixed):
    result = mixed.results[0]
    for record in result, result["action"], result["reasons"][0]:
        for key in sorted(record):
            value = record.pop(key)
            assert mixed.verdict() == 2, key
            record[key] = value


@pytest.mark.parametrize(("version", "codes"), [(1, (2, 0)), (2, (0, 0)), (3, (2, 2))])
def test_only_version_2_holds_reasons(mixed, tmp_path, version, codes):
    (tmp_path / "other").mkdir()
    bundles = mixed, Bundle(tmp_path / "other", *case("mixed"))
    for bundle, code in zip(bundles, codes, strict=True):
        bundle.manifest |= {"version": version}
        assert bundle.verdict() == code


def test_own_model_must_have_the_same_rounding_error(mixed, tmp_path):
    for band, code in ("0.0", 0), ("1e-9", 1):
        own = write(tmp_path / "own", json.dumps(mixed.model | {"rounding_error": band}))
        assert run(mixed.folder, "--model", own) == code

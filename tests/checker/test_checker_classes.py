"""The standalone checker on models with several classes or trees, and on `versus` records."""

import copy
import hashlib
import json
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest
import reference
from forging import Bundle, false_certificates, ranking, reasons, run, verdict_with, write
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from small_models import ABC, AGE, HOME, LINES, LOAN, stump, trees
from support import case, document, real

import xlcverify as xv
from xlcverify.checker import rivals, tree_search
from xlcverify.checker.explanations import Listed
from xlcverify.checker.findings import FALSE
from xlcverify.checker.model_file import read_model_file
from xlcverify.checker.row_checker import RowChecker

# A cell for every part of the domains of the drawn models.
NUMBERS, LABELS = ["-1", "0", "1", "2", "9", None], ["p", "q", "r", "unlisted", None]
DOMAINS = {"x": NUMBERS, "y": NUMBERS[:4], "c": LABELS, "d": LABELS[:2]}


def drawn_trees(draw, classes):
    def grow(nodes, depth):
        at = len(nodes)
        nodes.append(str(draw.randint(-2, 2)))
        if depth:
            name = draw.choice("xycd")
            labels = LABELS[: 3 if name == "c" else 2]
            test = {"among": draw.sample(labels, draw.randint(1, len(labels) - 1))}
            test = {"below": draw.choice("012")} if name in "xy" else test
            test |= {"missing": draw.choice(["yes", "no"])} if name in "xc" else {}
            yes, no = (grow(nodes, depth - draw.randint(1, depth)) for _ in "ab")
            nodes[at] = {"feature": name, "yes": yes, "no": no, **test}
        return at

    features = [
        {"name": "x", "kind": "number", "missing": True, "missing_codes": ["9"]},
        {"name": "y", "kind": "number", "integer": True},
        {"name": "c", "kind": "category", "categories": LABELS[:3], "other": True, "missing": True},
        {"name": "d", "kind": "category", "categories": LABELS[:2]},
    ]
    forest = [{"nodes": []} | ({"class": i // 2} if classes > 2 else {}) for i in range(6)]
    for tree in forest:
        grow(tree["nodes"], 2)
    if classes > 2:
        return trees(features, forest, ["0"] * 3, ABC)
    return trees(features, forest, "0", ABC[:2], tie=draw.choice(["negative", "positive"]))


def drawn_additive(draw, _):
    def weight():
        return [str(draw.randint(-2, 2)) for _ in ABC]

    bins = {"kind": "binned", "edges": ["0", "2"], "weights": [weight() for _ in "abc"]}
    labels = [{label: weight() for label in LABELS[:size]} for size in (3, 2)]
    features = [
        {"name": "x", **bins, "special": {"9": weight()}, "missing": weight()},
        real("y", 0, -1, 2) | {"weight": weight()},
        {"name": "c", "kind": "categorical", "weights": labels[0]},
        {"name": "d", "kind": "categorical", "weights": labels[1]},
    ]
    features[2] |= {"other": weight(), "missing": weight()}
    return document(features, weight(), ABC)


def score(model, k, cells):
    """Class k's score, by the definitions."""

    def own(value):
        if isinstance(value, dict):
            return {key: own(v) for key, v in value.items()}
        if isinstance(value, list) and len(value) == 3:
            return [own(v) for v in value] if isinstance(value[0], list) else value[k]
        return value

    def leaf(nodes, at=0):
        if isinstance(split := nodes[at], str):
            return int(split)
        if (cell := cells[split["feature"]]) is None or (split["feature"], cell) == ("x", "9"):
            return leaf(nodes, split[split.get("missing", "no")])
        yes = cell in split["among"] if "among" in split else int(cell) < int(split["below"])
        return leaf(nodes, split["yes" if yes else "no"])

    if "trees" in model:
        return sum(leaf(tree["nodes"]) for tree in model["trees"] if tree.get("class", 1) == k)
    terms = (reference.term(own(f), cells[f["name"]]) for f in model["features"])
    return Fraction(model["bias"][k]) + sum(terms)


def predict(model, cells, among=ABC):
    order = [c for c in model["classes"] if c in among][
        :: -1 if model.get("tie") == "positive" else 1
    ]
    return max(order, key=lambda c: score(model, ABC.index(c), cells))


def true_lists(model, cells, among):
    label = predict(model, cells)
    points = [dict(zip(DOMAINS, p, strict=True)) for p in product(*DOMAINS.values())]
    flipped = [p for p in points if predict(model, p, among) != label]
    flips = {frozenset(n for n in p if p[n] != cells[n]) for p in flipped}
    hitting = {s for s in subsets() if all(s & flip for flip in flips)}
    return [{s for s in sets if not any(t < s for t in sets)} for sets in (hitting, flips)]


def subsets():
    return [frozenset(names) for size in range(5) for names in combinations(DOMAINS, size)]


def drawn_bundle(folder, seed, versus=False):
    draw = random.Random(seed)
    model = (drawn_trees if seed % 3 else drawn_additive)(draw, 3 - (seed % 3 == 2))
    rows = [{n: draw.choice(cells) for n, cells in DOMAINS.items()} for _ in range(3)]
    rival = next(c for c in ABC if c != predict(model, rows[0]))
    rows = [row for row in rows if not versus or predict(model, row) != rival]
    text = "".join(
        ",".join(c or "" for c in line) + "\n" for line in [DOMAINS, *map(dict.values, rows)]
    )
    folder.mkdir(exist_ok=True)
    return model, Bundle(folder, model, text, *["--versus", rival] * versus)


def code_of(checker, row, result):
    findings = checker.check(row, result, {"row": row["row"], "order": None, "tree": None})
    return min((finding.code for finding in findings), default=0)


def loaded(bundle):
    model = (bundle.folder / "model.json").read_bytes()
    return RowChecker.from_stored(model, {}, bundle.manifest["options"])


INCOMPLETE = {"complete": False, "exact": False, "verdict": "inconclusive", "obligations": []}
UNCOUNTED = INCOMPLETE | {"complete": True, "count": None, "ffa_exact": None, "wffa_exact": None}


@pytest.mark.parametrize("versus", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_drawn_models_are_accepted_and_each_claim_is_judged(tmp_path, seed, versus):
    model, bundle = drawn_bundle(tmp_path, seed, versus)
    assert run(bundle.folder, "--model", tmp_path / "own.json", "--rows", tmp_path / "own.csv") == 0
    row, result = bundle.rows[0], bundle.results[0]
    cells, checked = dict(zip(DOMAINS, row["cells"], strict=True)), loaded(bundle)
    among = [result["prediction"], result["versus"]] if versus else ABC
    if versus and "trees" not in model:
        return
    result = {k: v for k, v in result.items() if k != "witnesses"} | INCOMPLETE
    result |= {"axps": [], "cxps": [], "changes": {}}
    result["conditions"] = {
        n: f"{n} is missing" if cell is None else f"{n} = {cell}" for n, cell in cells.items()
    }
    for key, true in zip(("axps", "cxps"), true_lists(model, cells, among), strict=True):
        for names in subsets():
            code = code_of(checked, row, result | {key: [sorted(names)]})
            assert code == (3 if names in true else FALSE), (key, names)


def false_results(model, cells, result):
    """(what, changes to the record), each false by the definitions alone."""
    label, witnesses = result["prediction"], result["witnesses"]
    for other in {*ABC, "unknown"} - {label}:
        yield "prediction", {"prediction": other}
    for rival in label, "unknown", None:
        yield "versus", {"versus": rival}
    yield "bounds", {"bounds": {"y": ["-1", "3"]}}
    yield "count", {"count": str(int(result["count"]) + 1)}
    yield "complete", {"complete": False}
    for name in DOMAINS:
        yield "ffa", {"ffa_exact": result["ffa_exact"] | {name: "1/97"}}
    for key in "axps", "cxps":
        for i, names in enumerate(sets := result[key]):
            rest = {"witnesses": witnesses[:i] + witnesses[i + 1 :]} if key == "cxps" else {}
            yield key, {key: sets[:i] + sets[i + 1 :], **rest, **UNCOUNTED}
            rest = {"witnesses": [*witnesses, witnesses[i]]} if key == "cxps" else {}
            yield key, {key: [*sets, names], **rest, **INCOMPLETE}
            for name in [*DOMAINS, "unknown"]:
                yield key, {key: [*sets[:i], sorted(set(names) ^ {name}), *sets[i + 1 :]]}
        if sets and len(sets[-1]) > len(sets[0]):
            rest = {"witnesses": witnesses[::-1]} if key == "cxps" else {}
            yield "smallest", {key: sets[::-1], **rest}
    for name in set().union(*result["axps"]):
        conditions = {n: text for n, text in result["conditions"].items() if n != name}
        yield "conditions", {"conditions": conditions}
        wrong = "= q" if cells[name] == "p" else "= p" if name in "cd" else "is a number"
        if name in "cd" or ("trees" in model and name == "y"):
            yield "conditions", {"conditions": conditions | {name: f"{name} {wrong}"}}
    for i, witness in enumerate(witnesses):
        yield "witnesses", {"witnesses": witnesses[:i] + witnesses[i + 1 :]}
        yield "changes", {"changes": {n: cells[n] for n in DOMAINS}}
        changes = witness["changes"]
        wrong = [{"prediction": c} for c in ABC if c != witness["prediction"]]
        wrong += [{"changes": changes | {n: cells[n]}} for n in DOMAINS]
        wrong += [{"changes": {n: cells[n] for n in changes}, "prediction": label}]
        for name in changes:
            others = [changes | {name: cell} for cell in DOMAINS[name]]
            others = [c for c in others if predict(model, cells | c) != witness["prediction"]]
            others += [changes | {name: None}] * (name in "yd")
            wrong += [{"changes": c} for c in others]
        for change in wrong:
            tampered = [*witnesses[:i], witness | change, *witnesses[i + 1 :]]
            yield "witnesses", {"witnesses": tampered}


def proves(proof, result):
    """By the definition. A flipped bit may only split a leaf, and then the tree still proves it."""
    bits = [bit for digit in proof["tree"] for bit in f"{int(digit, 16):04b}"]

    def walk(order, fixed, released):
        if not bits or bits.pop(0) == "1":
            if not bits or not order:
                return False
            first, rest = {list(DOMAINS)[order[0]]}, order[1:]
            return walk(rest, fixed | first, released) and walk(rest, fixed, released | first)
        sides = (fixed, result["axps"]), (released, result["cxps"])
        return any(names.issuperset(s) for names, sets in sides for s in sets)

    valid = len(set(proof["order"]) & {0, 1, 2, 3}) == len(proof["order"])
    return valid and walk(proof["order"], set(), set()) and "".join(bits) in "0" * 7


@pytest.mark.long
def test_false_claims_are_rejected(tmp_path):
    tried = Counter()
    for seed in range(3):
        model, bundle = drawn_bundle(tmp_path / str(seed), seed)
        bundle.manifest |= {"rows": 1, "files": {}}
        streams = bundle.rows, bundle.results, bundle.certificates
        for row, result, proof in zip(*streams, strict=True):
            assert bundle.verdict(rows=[row], results=[result], certificates=[proof]) == 0
            cells = dict(zip(DOMAINS, row["cells"], strict=True))
            for what, change in false_results(model, cells, result):
                assert verdict_with(bundle, "results", result | change) == 1, (seed, row, change)
                tried[what] += 1
            assert verdict_with(bundle, "results", result) == 0
            for key, value in false_certificates(proof, random.Random(seed)):
                if value is not None and not proves(proof | {key: value}, result):
                    code = verdict_with(bundle, "certificates", proof | {key: value})
                    assert code == 1, (seed, row, value)
                    tried[key] += 1
    assert tried.total() >= 500
    assert len(tried) == 14
    print(f"tamperings: {tried.total()}")


@pytest.fixture
def loan(tmp_path):
    return Bundle(tmp_path, LOAN, "age,home\n30,own\n")


def test_conditions_with_trees(loan, tmp_path):
    for condition, code in [
        ("age >= 30 (not 99)", 0),
        ("30 <= age < 99", 0),
        ("age = 30", 0),
        ("age >= 30", 1),
        ("age > 30 (not 99)", 1),
        ("age > 29.999999999999999999999 (not 99)", 1),
        ("age is missing", 1),
    ]:
        loan.results[0]["conditions"]["age"] = condition
        assert loan.verdict() == code, condition
    (tmp_path / "young").mkdir()
    young = Bundle(tmp_path / "young", LOAN, "age,home\n20,own\n")
    for condition, code in ("age < 30", 0), ("age <= 30", 1), ("age is a number", 1):
        young.results[0]["conditions"]["age"] = condition  # The code -9 goes the same way.
        assert young.verdict() == code, condition


def test_a_condition_holds_against_every_class(tmp_path):
    bundle = Bundle(tmp_path, LINES, "x,y\n1.5,0\n")
    for condition, code in ("x = 1.5", 0), ("x >= 1.5", 1), ("x <= 1.5", 1):
        bundle.results[0]["conditions"]["x"] = condition
        assert bundle.verdict() == code, condition


def test_ties_and_widened_rows(tmp_path):
    bundle = Bundle(tmp_path, LINES, "x,y\n0,0\n1,1\n2,0\n7,0\n-5,9\n")
    assert [result["prediction"] for result in bundle.results] == list("aabca")
    assert bundle.verdict() == 0
    assert bundle.verdict(model=bundle.model | {"bias": ["0", "1e-40", "-2"]}) == 1
    witness = bundle.results[3]["witnesses"][0]
    for cell, code in ("-3", 0), ("-3.1", 1):
        witness |= {"changes": {"x": cell}, "prediction": "a"}
        assert bundle.verdict() == code


@pytest.mark.parametrize("inputs", ["decimal", "float64", "float32"])
def test_a_cell_is_rounded_before_it_meets_a_split(tmp_path, inputs):
    model = trees([AGE], [stump("age", -1, 1, below="30")], inputs=inputs)
    bundle = Bundle(tmp_path, model, 'age\n30\n29.9999999\n29.99999999999999999999\n99\n""\n')
    assert run(bundle.folder, "--model", tmp_path / "own.json", "--rows", tmp_path / "own.csv") == 0


def test_a_split_may_set_only_the_missing_value_apart(tmp_path):
    model = trees([AGE], [stump("age", -1, 1, missing="yes")])
    bundle = Bundle(tmp_path, model, 'age\n30\n99\n""\n')
    assert [result["prediction"] for result in bundle.results] == ["yes", "no", "no"]
    assert run(bundle.folder, "--model", tmp_path / "own.json", "--rows", tmp_path / "own.csv") == 0


def full_tree(depth):
    return "1" + 2 * full_tree(depth - 1) if depth else "0"


# A true certificate, at most of whose leaves the sets are not minimal.
EVERY_SUBSET = {"order": [0, 1, 2, 3], "tree": f"{int(full_tree(4) + '0', 2):08x}"}


def test_a_leaf_need_not_be_minimal_with_trees(tmp_path):
    _, bundle = drawn_bundle(tmp_path, 1)
    assert bundle.verdict(certificates=[c | EVERY_SUBSET for c in bundle.certificates]) == 0


def test_completeness_does_not_read_the_lists_at_each_leaf(tmp_path, monkeypatch):
    """Each leaf is looked up. The lists themselves refuse to be read through."""

    class LookUpOnly(set):
        def __iter__(self):
            raise AssertionError("a list was read through")

    looked_up = []

    def covers(row, listed, fixed, released, real=rivals.leaf_holds_a_listed_set):
        looked_up.append(fixed)
        return real(row, Listed(*map(LookUpOnly, listed)), fixed, released)

    monkeypatch.setattr(rivals, "leaf_holds_a_listed_set", covers)
    for seed in 0, 3, 6:
        _, bundle = drawn_bundle(tmp_path / str(seed), seed)
        for certificate in bundle.certificates:
            certificate |= EVERY_SUBSET
        assert bundle.verdict() == 0
    assert looked_up


def test_versus_with_a_paxp(tmp_path):
    rows = write(tmp_path / "rows.csv", "x,y\n1,0\n2,1\n0,0\n")
    options = "--versus", "c", "--delta", "0.7", "--distribution", rows
    bundle = Bundle(tmp_path, LINES, rows, *options)
    assert bundle.verdict() == 0
    first, *rest = bundle.results
    plain = {key: value for key, value in first.items() if key != "versus"}
    for wrong in first | {"versus": "a"}, first | {"precision_exact": "1/97"}, plain:
        assert bundle.verdict(results=[wrong, *rest]) == 1


@pytest.mark.parametrize("rank", ["gap", "ffa", "shortfall"])
def test_versus_with_reasons(tmp_path, rank):
    rows = write(tmp_path / "rows.csv", "x,y\n1,0\n2,1\n7,0\n")
    bundle = reasons(tmp_path, LINES, rows, "--versus", "a", "--step", "0.01", *ranking(rank, rows))
    assert run(bundle.folder, "--model", tmp_path / "own.json", "--rows", rows) == 0
    first, *rest = bundle.results
    assert first["action"]["changes"] == {"x": "-0.11"}  # Past twice the rounding error.
    assert bundle.verdict(results=[first | {"versus": "c"}, *rest]) == 1
    assert bundle.verdict(model=bundle.model | {"rounding_error": "0.1"}) == 1
    del first["versus"]
    assert bundle.verdict() == 2


def test_iris_and_xgboost_are_accepted(tmp_path):
    xgboost = pytest.importorskip("xgboost")
    X, y = load_iris(return_X_y=True, as_frame=True)
    models = [xv.from_sklearn(LogisticRegression(max_iter=300).fit(X, y), X)]
    for labels in y, y == 1:
        boosted = xgboost.XGBClassifier(n_estimators=4, max_depth=2, n_jobs=1)
        models.append(xv.from_xgboost(boosted.fit(X, labels), X))
    for i, model in enumerate(models):
        xv.certify(model, X.iloc[::30], output=tmp_path / str(i))
        assert run(tmp_path / str(i)) == 0


def test_an_exhausted_search_is_unconfirmed(loan, monkeypatch, capsys):
    monkeypatch.setattr(tree_search, "MOST_LEAVES_SEEN", 5)
    del loan.certificates[0]["splits"]
    assert loan.verdict() == 3
    assert "too large to search" in capsys.readouterr().out
    loan.results[0]["witnesses"][0]["prediction"] = "yes"
    assert loan.verdict() == 1


def test_lists_without_a_certificate_are_unconfirmed(loan):
    loan.certificates[0] |= {"order": None, "tree": None}
    assert loan.verdict() == 3
    for wrong in {"axps": []}, {"cxps": [], "witnesses": []}, {"count": "2"}:
        assert loan.verdict(results=[loan.results[0] | wrong]) == 1


def test_unknown_keys_are_unconfirmed(loan):
    result = loan.results[0]
    for record, key in (result, "new"), (result, "explanation"), (result["witnesses"][0], "new"):
        record[key] = []
        assert loan.verdict() == 3
        del record[key]
    del result["witnesses"]
    assert loan.verdict() == 0


def test_version_1_holds_none_of_it(loan, tmp_path):
    for name in "lines", "plain":
        (tmp_path / name).mkdir()
    for bundle in loan, Bundle(tmp_path / "lines", LINES, "x,y\n1,0\n"):
        bundle.manifest["version"] = 1
        assert bundle.verdict() == 2
    plain = Bundle(tmp_path / "plain", *case("mixed"))
    first, *rest = plain.results
    (rival,) = set(plain.model["classes"]) - {first["prediction"]}
    for new, code in ({"versus": rival}, 1), ({"witnesses": []}, 3):
        assert plain.verdict(results=[first | new, *rest]) == code
    plain.manifest["options"]["versus"] = rival
    assert plain.verdict(results=[first | {"versus": rival}, *rest]) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"yes": 0},
        {"yes": 2},
        {"yes": 3},
        {"yes": 1.5},
        {"feature": "home"},
        {"among": []},
        {"missing": "maybe"},
        {"new": 1},
    ],
)
def test_a_malformed_tree_is_refused(loan, change):
    loan.model["trees"][0]["nodes"][0] |= change
    assert loan.verdict() == 2


def test_a_tree_models_fingerprint(loan, tmp_path):
    split = {"below": None, "among": [], "missing": "no", "yes": "1/1", "no": "2/1"}
    age = split | {"feature": "age", "below": "30/1", "missing": "yes"}
    nodes = [age, "-1/1", "1/1"], [split | {"feature": "home", "among": ["own"]}, "1/1", "0/1"]
    form = {"classes": ["no", "yes"], "bias": "-1/1", "tie": "negative"}
    form["trees"] = [{"class": "0/1", "nodes": tree} for tree in nodes]
    numeric = {"inputs": "decimal", "integer": False, "missing_codes": ["-9/1", "99/1"]}
    form["features"] = [AGE | numeric, HOME | {"missing": False}]
    text = json.dumps(form, sort_keys=True, separators=(",", ":"))
    stored = read_model_file((loan.folder / "model.json").read_bytes())
    assert stored.fingerprint == hashlib.sha256(text.encode()).hexdigest()
    other = copy.deepcopy(LOAN)
    other["trees"][0]["nodes"][0]["below"] = "30.5"
    assert run(loan.folder, "--model", write(tmp_path / "other", json.dumps(other))) == 1
    assert run(loan.folder, "--rows", write(tmp_path / "other", "age,home\n31,own\n")) == 1


def test_own_model_may_interleave_the_classes_trees(tmp_path):
    forest = [stump("age", 0, 1, below="30") | {"class": k} for k in (1, 0)]
    bundle = Bundle(tmp_path, trees([AGE], forest, ["0"] * 3, ABC), "age\n30\n")
    assert run(bundle.folder, "--model", tmp_path / "own.json") == 0

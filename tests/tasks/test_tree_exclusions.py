"""Trees over a domain with exclusions."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from checker.forging import Bundle, run
from checker.forging import reasons as reasons_bundle
from checker.small_models import trees
from support import cli

import xlcverify as xv
from xlcverify.checker.findings import FALSE, Finding
from xlcverify.checker.row_checker import RowChecker
from xlcverify.formats.properties.requests import KINDS
from xlcverify.fuzzing.whole.examination import examine_whole
from xlcverify.fuzzing.whole.models import TREES_WITH_EXCLUSIONS

FEATURES = [
    {"name": "sex", "kind": "category", "categories": ["f", "m"]},
    {"name": "role", "kind": "category", "categories": ["single", "husband"]},
    {"name": "age", "kind": "number", "integer": True},
]
TREES = [
    {"nodes": [{"feature": "role", "among": ["husband"], "yes": 1, "no": 2}, "2", "0"]},
    {"nodes": [{"feature": "age", "below": "40", "yes": 1, "no": 2}, "0", "2"]},
]
FREE = trees(FEATURES, TREES, "-1") | {"version": 3}
NO_WIFE_IS_A_HUSBAND = {"sex": ["f"], "role": ["husband"]}
MODEL = FREE | {"exclude": [NO_WIFE_IS_A_HUSBAND]}
ROW = ["f", "single", 30]


def sets(lists):
    return {frozenset(names) for names in lists}


def test_a_feature_that_no_tree_tests_can_explain():
    found = xv.certify(xv.load_model(MODEL), ROW, second_opinion=True)
    assert found.certified
    record = found.to_dict()
    assert sets(record["axps"]) == sets([["age", "role"], ["age", "sex"]])
    assert sets(record["cxps"]) == sets([["age"], ["sex", "role"]])


@pytest.mark.parametrize(
    ("model", "immutable", "changes"),
    [
        (FREE, ["age"], {"role": "husband"}),
        (MODEL, ["age"], {"sex": "m", "role": "husband"}),
        (MODEL, ["sex"], {"age": "40"}),
        (MODEL, ["age", "sex"], {}),
        (FREE | {"exclude": [{"age": {"lower": "35", "upper": "44"}}]}, ["role"], {"age": "45"}),
    ],
)
def test_a_change_gives_a_possible_row(tmp_path, model, immutable, changes):
    (found,) = xv.reasons(xv.load_model(model), [ROW], immutable=immutable, output=tmp_path)
    assert found.certified
    assert found.action.changes == changes
    assert run(tmp_path) == 0


def test_a_row_that_is_excluded_is_explained_without_that_exclusion(tmp_path):
    model = xv.load_model(FREE | {"exclude": [{"age": {"upper": "39"}}, NO_WIFE_IS_A_HUSBAND]})
    (found,) = xv.certify(model, [ROW], output=tmp_path)
    assert found.certified
    assert "without that exclusion" in found.warnings[0]
    assert sets(found.to_dict()["cxps"]) == sets([["age"], ["sex", "role"]])
    assert run(tmp_path) == 0


@pytest.mark.parametrize(("made_for", "stored"), [(FREE, MODEL), (MODEL, FREE)])
def test_claims_over_one_domain_fail_over_the_other(tmp_path, made_for, stored):
    for name, make in (("lists", Bundle), ("reasons", reasons_bundle)):
        (tmp_path / name).mkdir()
        bundle = make(tmp_path / name, made_for, "sex,role,age\nf,single,30\n")
        assert bundle.verdict() == 0
        (line,), (certificate,) = bundle.rows, bundle.certificates
        checker = RowChecker.from_stored(json.dumps(stored).encode(), {}, None)
        assert [own.code for own in checker.check(line, bundle.results[0], certificate)] == [FALSE]

    record = xv.reasons(xv.load_model(made_for), ROW, immutable=["age"]).to_dict()
    (verdict,) = xv.verify(xv.load_model(stored), [ROW], [record])
    assert verdict.verdict == "refuted"


def test_an_end_at_a_missing_code_leaves_no_empty_bin(tmp_path):
    gain = {"name": "gain", "kind": "number", "inputs": "float32", "missing_codes": ["0"]}
    nodes = [{"feature": "gain", "below": "0", "missing": "yes", "yes": 1, "no": 2}, "0", "2"]
    exclude = [
        {"gain": {"lower": "1e-45", "upper": "5"}, "sex": ["f"]},
        {"gain": ["0"], "sex": ["m"]},
    ]
    model = trees([FEATURES[0], gain], [{"nodes": nodes}], "-1") | {
        "version": 3,
        "exclude": exclude,
    }
    (found,) = xv.reasons(xv.load_model(model), [["f", 0]], immutable=["sex"], output=tmp_path)
    assert found.certified
    assert float(found.action.changes["gain"]) > 5
    assert run(tmp_path) == 0


def imported(tmp_path, model, data, exclusion):
    (tmp_path / "free.json").write_text(json.dumps(model))
    (tmp_path / "data.csv").write_text(data)
    done = cli(
        *("import", tmp_path / "free.json", "--data", tmp_path / "data.csv"),
        *("--exclude", exclusion, "-o", tmp_path / "model.json"),
    )
    assert done.exit_code == 0, done.output
    return xv.load_model(tmp_path / "model.json"), done.output


def with_limit(least, threshold):
    """As if the trees took a root or a logarithm of the pay."""
    pay = {"name": "pay", "kind": "number", "inputs": "float64"}
    nodes = [{"feature": "pay", "below": threshold, "yes": 1, "no": 2}, "0", "2"]
    model = trees([FEATURES[0], pay], [{"nodes": nodes}], "-1")
    return model | {"version": 3, "reading": {"limits": {"pay": [least, None]}}}


@pytest.mark.parametrize(
    ("least", "data", "test", "row", "axps"),
    [
        ("0", "60.5", "0 <= pay <= 54", ["f", 60], [["pay"], ["sex"]]),
        ("0", "60.5", "-3 <= pay <= 54", ["f", 60], [["pay"], ["sex"]]),
        ("0.25", "60", "1 <= pay <= 54", ["f", 60], [["pay"], ["sex"]]),
        ("0", "60.5", "pay >= 0", ["m", 60], [["pay"]]),
        ("0", "60.5", "pay < 0", ["f", 60], [["pay"]]),
    ],
)
def test_nothing_beyond_the_limits_escapes_an_exclusion(tmp_path, least, data, test, row, axps):
    free = with_limit(least, "50")
    model, _ = imported(tmp_path, free, f"sex,pay\nf,{data}\n", f"sex = f and {test}")
    (found,) = xv.certify(model, [row], output=tmp_path / "bundle")
    assert found.certified
    assert sets(found.to_dict()["axps"]) == sets(axps)
    assert run(tmp_path / "bundle") == 0


@pytest.mark.parametrize("test", [{"lower": "0", "upper": "54"}, {"upper": "-1"}])
def test_a_file_cannot_end_an_exclusion_at_a_limit(test):
    model = with_limit("0", "50") | {"exclude": [{"sex": ["f"], "pay": test}]}
    with pytest.raises(xv.InputError, match="at or beyond the limits of 'pay'"):
        xv.load_model(model)
    with pytest.raises(Finding, match="beyond the limits"):
        RowChecker.from_stored(json.dumps(model).encode(), {}, None)


def test_a_number_stays_real_if_a_bin_has_no_whole_one_within_the_limits(tmp_path):
    free = with_limit("0.25", "0.5")
    model, said = imported(tmp_path, free, "sex,pay\nf,1\n", "sex = f and pay > 9")
    assert "still takes any number" in said
    (witness,) = xv.certify(model, ["f", 1]).to_dict()["witnesses"]
    assert 0.25 <= float(witness["changes"]["pay"]) < 0.5


@pytest.mark.parametrize("kind", KINDS)
def test_properties_of_the_whole_model(kind):
    proofs = [examine_whole(random.Random(seed), TREES_WITH_EXCLUSIONS, kind) for seed in range(4)]
    assert any(proofs)


def test_the_command_adds_exclusions_to_a_model_file(tmp_path):
    numbers = [*FEATURES[:2], {"name": "age", "kind": "number"}]
    data = "sex,role,age,kids\nf,single,30,0\nm,husband,50,2\n"
    model, _ = imported(tmp_path, FREE | {"features": numbers}, data, "age >= 40 and kids < 1")
    row = {"sex": "f", "role": "single", "age": 30, "kids": 0}
    found = xv.reasons(model, row, immutable=["role"])
    assert found.certified
    assert found.action.changes == {"age": "40", "kids": "1"}


@pytest.mark.long
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [2, 3])
def test_each_change_is_possible_and_flips_the_estimator(tmp_path, classes):
    from xgboost import XGBClassifier

    draw = np.random.default_rng(0)
    data = pd.DataFrame({"age": draw.integers(18, 70, 600), "pay": draw.uniform(0, 100, 600)})
    data["years"] = np.minimum(draw.integers(0, 30, 600), np.where(data["age"] < 30, 9, 30))
    score = data["years"] * 3 + data["pay"] + draw.normal(0, 10, 600)
    fitted = XGBClassifier(n_estimators=20, max_depth=3).fit(
        data, pd.qcut(score, classes, labels=False)
    )
    model = xv.from_sklearn(fitted, data, exclude=["age < 30 and years >= 10"])

    rows = data[data["age"] < 30][:25]
    found = list(xv.reasons(model, rows, immutable=["pay"], output=tmp_path))
    assert all(result.certified for result in found)
    assert run(tmp_path) == 0
    changed = pd.DataFrame(
        row | {name: float(cell) for name, cell in result.action.changes.items()}
        for row, result in zip(rows.to_dict("records"), found, strict=True)
    )
    assert not ((changed["age"] < 30) & (changed["years"] >= 10)).any()
    assert (changed["years"] >= 10).any()
    moved = [bool(result.action.changes) for result in found]
    assert (fitted.predict(changed) != fitted.predict(rows)).tolist() == moved

import json

import numpy as np
import pandas as pd
import pytest
from support import case, cli, records, refusal

import xlcverify as xv

MIXED = case("mixed")
THEIRS = {"arrears": [1, 0, 3], "debt": [-1, 0, 0], "income": [2, 1, 0]}


@pytest.fixture(scope="module")
def reference():
    return xv.ffa(xv.load_model(MIXED[0]), MIXED[1])


def test_measures_worked_by_hand():
    result = xv.compare([{"a": 1, "b": 0.5, "c": 0}], [{"a": 2, "b": -4, "c": 1}])
    assert (result.error, result.kendall_tau, result.hit) == pytest.approx((1.25, 1 / 3, 2 / 3))
    assert result.rbo == pytest.approx(
        0.75
    )  # Only the first rank differs, and its weight is 1 - p.
    same = xv.compare(np.array([[1, 1, 0.0]]), [[3, 3, 0]])
    assert (same.error, same.kendall_tau, same.rbo) == pytest.approx((0, 1, 1))


def test_every_form_gives_the_same_scores(reference, tmp_path):
    frame = pd.DataFrame(THEIRS)
    expected = xv.compare(reference, frame).to_dict()
    (tmp_path / "ffa.jsonl").write_text(cli("ffa", *MIXED, "--json").stdout)
    frame.to_csv(tmp_path / "indexed.csv")
    frame.assign(row=[1, 2, 3])[::-1].astype(float).to_csv(
        tmp_path / "excel.csv", sep=";", decimal=",", index=False
    )
    for theirs in (
        THEIRS,
        frame.to_dict("records"),
        frame[["income", "debt", "arrears"]].to_numpy(),
    ):
        assert xv.compare(reference.to_dicts(), theirs).to_dict() == expected
    for name in ("indexed.csv", "excel.csv"):
        assert records("compare", tmp_path / "ffa.jsonl", tmp_path / name)[-1] == expected


def test_feature_sets_get_a_hit_share(reference, tmp_path):
    sets = [["income"], ["debt"], ["debt", "income"]]
    lines = (
        json.dumps({"row": row, "explanation": names}) + "\n" for row, names in enumerate(sets, 1)
    )
    (tmp_path / "anchors.jsonl").write_text("".join(lines))
    for theirs in (sets, tmp_path / "anchors.jsonl"):
        result = xv.compare(reference, theirs)
        assert ([row["hit"] for row in result.rows], result.error) == ([1, 0, 0.5], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("income,debt,arrears\n1,1,1\n", "the reference has 3 rows and the attributions have 1"),
        ("row,income,debt,arrears\n1,1,1,1\n2,1,1,1\n4,1,1,1\n", "row 3 is on one side only"),
        ("income,dept,arrears\n" + "1,1,1\n" * 3, "no feature 'dept' (did you mean 'debt'?)"),
        ("income,debt\n" + "1,1\n" * 3, "line 2: it lacks 'arrears'"),
        ("income,debt,arrears\n1,nan,1\n", "line 2: 'debt' is 'nan', not a finite number"),
        ('{"row": 1, "error": "bad"}\n', "line 1: this row has no attribution"),
        ("income,debt,arrears\n", "no rows"),
    ],
)
def test_mismatches(tmp_path, text, message):
    (tmp_path / "ffa.jsonl").write_text(cli("ffa", *MIXED, "--json", "--no-check").stdout)
    (tmp_path / "theirs").write_text(text)
    assert message in refusal("compare", tmp_path / "ffa.jsonl", tmp_path / "theirs")


@pytest.mark.parametrize(
    ("project", "explainer", "published"),
    [
        ("openstack", "lime", (4.84, 0.05, 0.55)),
        ("openstack", "shap", (5.08, 0.00, 0.53)),
        ("qt", "lime", (5.63, -0.08, 0.45)),
        ("qt", "shap", (5.22, -0.13, 0.44)),
    ],
)
def test_table_4_of_the_ffa_paper(data, project, explainer, published):
    files = [data / "defects" / f"{project}.{name}.csv" for name in ("ffa", explainer)]
    means = records("compare", *files)[-1]
    assert (
        tuple(round(means[key], 2) for key in ("error", "kendall_tau", "rbo_least_first"))
        == published
    )

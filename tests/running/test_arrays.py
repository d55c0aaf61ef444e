"""A long table goes through arrays, and nothing shows it but the time."""

import pickle
import random
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from support import cli, document, real

import xlcverify as xv
from xlcverify.fuzzing import arrays
from xlcverify.results.batch import Batch
from xlcverify.running import pipeline

COUNT = 300
LABELS = ["rent", "own", "=free", 'a "b", c', "two\nlines", "née"]
WORDING = {"f0": ("R1", "-low"), "home": ("R2", "Housing")}


@pytest.fixture(scope="module")
def card():
    draw = random.Random(0)
    features = [
        {
            "name": f"f{place}",
            "kind": "binned",
            "edges": [20, "40.5", 60],
            "weights": [draw.randrange(12) for _ in range(4)],
            "special": {"-9": 3},
            "missing": 1,
        }
        for place in range(6)
    ]
    weights = {label: draw.randrange(12) for label in LABELS}
    features.append({"name": "home", "kind": "categorical", "weights": weights, "other": 2})
    model = xv.load_model(document(features, -36))
    cells = [-9, 20, 40.5, 60, None, 40.499, *range(0, 90, 7)]
    rows = pd.DataFrame({f"f{place}": draw.choices(cells, k=COUNT) for place in range(6)})
    rows["home"] = draw.choices([*LABELS * 9, "Own", "boat", None], k=COUNT)
    return model, rows.assign(key=[f"+{place}" for place in range(COUNT)])


def logistic_pipeline(width="float64"):
    draw = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "age": draw.integers(18, 80, COUNT),
            "amount": draw.lognormal(8, 1, COUNT).round(2).astype(width),
            "share": (draw.random(COUNT) / 1000).astype(width),
            "months": draw.normal(30, 9, COUNT).round(3).astype(width),
            "home": draw.choice(LABELS, COUNT),
            "key": range(COUNT),
        }
    )
    rows["square"] = rows["age"] ** 2
    rows.loc[::17, "share"] = np.nan
    steps = make_column_transformer(
        (OneHotEncoder(), ["home"]),
        (KBinsDiscretizer(4, strategy="uniform"), ["months"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["age", "amount", "share", "square"]),
    )
    labels = (rows["age"] + rows["months"] + draw.normal(0, 20, COUNT)) > 80
    fitted = make_pipeline(steps, LogisticRegression()).fit(rows, labels)
    with warnings.catch_warnings(action="ignore"):
        return xv.from_sklearn(fitted, rows[:200]), rows


@pytest.fixture(scope="module")
def logistic():
    return logistic_pipeline()


def row_by_row(monkeypatch):
    monkeypatch.setattr(pipeline, "suits_arrays", lambda job: False)


def share_in_arrays(results):
    return sum(len(part) for part in results._results.parts if isinstance(part, Batch)) / len(
        results
    )


def require_same_both_ways(monkeypatch, folder, question, model, rows, least=0.7, **options):
    fast = question(model, rows, check=False, export=folder / "fast.csv", **options)
    row_by_row(monkeypatch)
    exact = question(model, rows, check=False, export=folder / "exact.csv", **options)
    assert share_in_arrays(fast) >= least and share_in_arrays(exact) == 0
    assert (folder / "fast.csv").read_bytes() == (folder / "exact.csv").read_bytes()
    assert list(fast) == list(exact)
    assert repr(fast.to_dicts()) == repr(exact.to_dicts())
    assert (str(fast), fast.exit_code, fast.verdicts) == (
        str(exact),
        exact.exit_code,
        exact.verdicts,
    )
    pd.testing.assert_frame_equal(fast.to_frame(), exact.to_frame())
    return fast


def as_given(rows, form, folder):
    if form == "frame":
        return rows
    if form == "parquet":
        rows.to_parquet(path := folder / "rows.parquet")
    elif form == "decimal commas":
        rows.to_csv(path := folder / "rows.csv", index=False, sep=";", decimal=",")
    else:
        rows.to_csv(path := folder / "rows.csv", index=False)
    return path


@pytest.mark.parametrize("form", ["csv", "decimal commas", "parquet", "frame"])
@pytest.mark.parametrize("name", ["card", "logistic"])
def test_reasons_are_the_same_from_every_form(monkeypatch, tmp_path, request, name, form):
    model, rows = request.getfixturevalue(name)
    options = {"precision": name == "card", "id_column": "key", "reference": rows.dropna()[:40]}
    require_same_both_ways(
        monkeypatch, tmp_path, xv.reasons, model, as_given(rows, form, tmp_path), **options
    )


@pytest.mark.parametrize("kind", ["axp", "cxp"])
@pytest.mark.parametrize("name", ["card", "logistic"])
def test_explanations_are_the_same(monkeypatch, tmp_path, request, name, kind):
    model, rows = request.getfixturevalue(name)
    path = as_given(rows, "csv", tmp_path)
    results = require_same_both_ways(monkeypatch, tmp_path, xv.explain, model, path, kind=kind)
    if (name, kind) == ("logistic", "cxp"):
        assert any("may not be possible" in text for result in results for text in result.warnings)


def test_a_class_wording_constraints_and_a_distribution(monkeypatch, tmp_path, card):
    model, rows = card
    options = {"label": "no", "wording": WORDING, "immutable": ["home"], "rise_only": ["f1"]}
    options |= {"step": {"f2": 5}, "distribution": rows.dropna()[:40], "top": 9, "selection": "3-"}
    results = require_same_both_ways(monkeypatch, tmp_path, xv.reasons, model, rows, **options)
    assert {result.prediction for result in results if result.verdict != "error"} == {"no"}


@pytest.mark.parametrize(
    "imported,given", [("float32", "float32"), ("float64", "float32"), ("float32", "float64")]
)
def test_floats_of_either_width(monkeypatch, tmp_path, imported, given):
    model, rows = logistic_pipeline(imported)[0], logistic_pipeline(given)[1]
    require_same_both_ways(monkeypatch, tmp_path, xv.reasons, model, rows, least=0, precision=False)


@pytest.mark.parametrize("flags", [[], ["--json"], ["-q", "--class", "yes"], ["--jobs", 2, "-q"]])
def test_the_command_prints_the_same(monkeypatch, tmp_path, card, flags):
    model, rows = card
    xv.save_model(model, tmp_path / "model.json")
    arguments = [
        "reasons",
        tmp_path / "model.json",
        as_given(rows, "csv", tmp_path),
        "--no-check",
        *flags,
    ]
    fast = cli(*arguments, "--junit", tmp_path / "fast.xml")
    row_by_row(monkeypatch)
    exact = cli(*arguments, "--junit", tmp_path / "exact.xml")
    assert (fast.stdout, fast.stderr, fast.exit_code) == (
        exact.stdout,
        exact.stderr,
        exact.exit_code,
    )
    assert "boat" in fast.stdout
    assert (tmp_path / "fast.xml").read_text() == (tmp_path / "exact.xml").read_text()


def test_the_rows_before_a_broken_line_are_given(tmp_path):
    xv.save_model(xv.load_model(document([real("x", 1, 0, 1000)], -5)), tmp_path / "model.json")
    lines = ["x", *map(str, range(1000)), *["7"] * 500, '"never closed']
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    done = cli("explain", tmp_path / "model.json", tmp_path / "rows.csv", "--no-check", "--json")
    assert (done.exit_code, len(done.stdout.splitlines())) == (2, 1500)
    assert "line 1502" in done.stderr


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_the_other_exports_are_the_same(monkeypatch, tmp_path, card, suffix):
    xv.reasons(*card, check=False, export=tmp_path / f"fast{suffix}")
    row_by_row(monkeypatch)
    xv.reasons(*card, check=False, export=tmp_path / f"exact{suffix}")
    read = pd.read_excel if suffix == ".xlsx" else pd.read_parquet
    pd.testing.assert_frame_equal(
        read(tmp_path / f"fast{suffix}"), read(tmp_path / f"exact{suffix}")
    )


def test_results_are_built_when_asked_for_and_behave_as_a_tuple(card):
    results = xv.explain(*card, check=False)
    assert len(results) == len(results.to_frame()) == COUNT and not results._results._built
    assert results[-1] is results[COUNT - 1] and results[-1].row == COUNT
    assert [result.row for result in results[10:3:-3]] == [11, 8, 5]
    assert pickle.loads(pickle.dumps(results)).to_dicts() == results.to_dicts()
    with pytest.raises(IndexError):
        results[COUNT]


def test_a_checked_run_never_takes_the_arrays(card):
    model, rows = card
    assert share_in_arrays(xv.explain(model, rows)) == 0


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize("name", ["card", "logistic"])
def test_edges_and_bad_rows_in_batches_of_any_size(tmp_path, request, name, size):
    model, draw = request.getfixturevalue(name)[0], random.Random(size)
    arrays.write_table(path := tmp_path / "rows.csv", model, arrays.rows_to_try(model, 40, draw))
    for job, layout in arrays.jobs_to_try(model, path, draw):
        settled = arrays.require_same_records(job, layout, path, size)
        assert 5 < settled < 42


def one_binned(edges, weights, closed="left", **keys):
    feature = {"name": "x", "kind": "binned", "edges": edges, "weights": weights, "closed": closed}
    return xv.load_model(document([feature], **keys))


@pytest.mark.parametrize("closed,last", [("left", ["yes", "no"]), ("right", ["no", "yes"])])
def test_edges_at_the_largest_doubles(monkeypatch, tmp_path, closed, last):
    most = sys.float_info.max
    model = one_binned([repr(-most), "5", repr(most)], [-1, 1, 2, -2], closed)
    rows = [[7.0]] * COUNT + [[-most], [most]]
    results = require_same_both_ways(monkeypatch, tmp_path, xv.explain, model, rows)
    assert [result.prediction for result in results[-2:]] == last


@pytest.mark.parametrize("inputs,step", [("decimal", "1e400"), ("float32", "1e40")])
def test_a_step_that_floats_cannot_hold_goes_row_by_row(monkeypatch, tmp_path, inputs, step):
    model, rows = one_binned(["5"], [-1, 1], inputs=inputs), [[1]] * COUNT
    results = require_same_both_ways(
        monkeypatch, tmp_path, xv.reasons, model, rows, least=0, step=step
    )
    if inputs == "decimal":
        assert results[0].action.changes == {"x": "1e400"}
    else:
        assert "too large for float32" in results[0].error


@pytest.mark.parametrize(
    "edge,step,target",
    [(5, "1e-20", "5.00000000000000000001"), (10**17, None, "100000000000000001")],
)
def test_a_move_too_small_for_doubles_keeps_its_way(monkeypatch, tmp_path, edge, step, target):
    model, rows = one_binned([str(edge)], [-1, 1], "right"), [[edge]] + [[0]] * COUNT
    results = require_same_both_ways(monkeypatch, tmp_path, xv.reasons, model, rows, step=step)
    assert results.to_frame()["change"][0] == f"raise x from {edge} to {target}"


def test_a_number_too_long_to_print_is_read(monkeypatch, tmp_path):
    model, rows = one_binned(["5"], [-1, 1]), [[1]] * COUNT + [[10**5000]]
    results = require_same_both_ways(monkeypatch, tmp_path, xv.explain, model, rows)
    assert results[-1].prediction == "yes"


def test_floats_that_print_alike_stay_apart(monkeypatch, tmp_path):
    model = one_binned(["1"], [-1, 1], "right", inputs="float32")
    rows = np.array([[1], [1 + 2**-23]] * COUNT, np.float32)
    with np.printoptions(legacy="1.13"):
        results = require_same_both_ways(monkeypatch, tmp_path, xv.explain, model, rows)
    assert [result.prediction for result in results[:2]] == ["no", "yes"]

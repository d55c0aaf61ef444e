"""Reasons and changes for trees and for several classes."""

import json
from fractions import Fraction

import pytest
from checker.forging import reasons as bundle_of
from checker.small_models import ABC, LOAN, stump, trees
from support import cli, document, real

import xlcverify as xv
from xlcverify.checker.row_checker import RowChecker
from xlcverify.checker.tree_search import TreeRow
from xlcverify.engine.trees.actions import TreeChanges
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.tasks.reasons import FindReasons

NUMBERS = [{"name": name, "kind": "number"} for name in "xy"]
X_BELOW = {"feature": "x", "below": "3", "yes": 1, "no": 2}
Y_BELOW = {"feature": "y", "below": "3", "yes": 3, "no": 4}
BOTH = trees(NUMBERS, [{"nodes": [X_BELOW, "0", Y_BELOW, "0", "2"]}], "-1")
# At x = 0, b is the nearest rival. But c gets ahead past x = 2, and b only past x = 5.
RACE = document(
    [
        real("x", 0, 0, 10) | {"weight": ["0", "0.2", "2"]},
        real("y", 0, 0, 1) | {"weight": ["0", "0", "0.5"]},
    ],
    ["0", "-1", "-4"],
    ABC,
)
COLOUR = {"name": "colour", "kind": "categorical"}
NO_CHANGE = {"changes": {}, "before": {}, "steps": {}}


def advice(model, row, **options):
    result = xv.reasons(xv.load_model(model), row, **options)
    assert result.certified, result
    return result


def scores(result):
    return {reason.feature: reason.score_exact for reason in result.reasons}


def test_trees_are_ranked_by_what_each_feature_can_do_alone():
    result = advice(LOAN, ["20", "rent"], wording={"age": ("R1", "Too young")})
    assert scores(result) == {"age": 2, "home": 1}
    assert (result.reasons[0].code, result.precision) == ("R1", None)
    assert result.action.changes == {"age": "30", "home": "own"}


def test_a_row_whose_gaps_are_all_zero_is_not_called_constant():
    result = advice(BOTH, [0, 0])
    assert (result.reasons, result.sufficient, len(result.addition)) == ((), False, 1)
    assert "No feature alone has a gap" in str(result)
    assert "whatever" not in str(result)
    assert scores(advice(BOTH, [0, 0], rank="ffa")) == dict.fromkeys("xy", Fraction(1, 2))


@pytest.mark.parametrize(
    ("options", "changes"),
    [
        ({"step": "2"}, {"x": "4", "y": "4"}),
        ({"rise_only": ["x"]}, {"x": "3", "y": "3"}),
        ({"fall_only": ["x"]}, {}),
        ({"immutable": ["y"]}, {}),
    ],
)
def test_constraints_hold_in_trees(options, changes):
    result = xv.explain(xv.load_model(BOTH), [0, 0], actionable=True, **options)
    assert (result.verdict, result.action.changes) == ("certified", changes)


@pytest.mark.parametrize(("error", "outcome"), [("0.999", "change"), ("1", "borderline")])
def test_a_change_of_trees_clears_the_rounding_error(error, outcome, tmp_path):
    bundle = bundle_of(tmp_path, BOTH | {"rounding_error": error}, "x,y\n0,0\n")
    assert (bundle.results[0]["action"]["outcome"], bundle.verdict()) == (outcome, 0)


def test_the_gap_and_the_change_look_past_the_nearest_rival():
    result = advice(RACE, [0, 0], step="1")
    assert (scores(result), result.action.changes) == ({"x": 17}, {"x": "3"})
    assert advice(RACE, [0, 0], step="1", versus="b").action.changes == {"x": "6"}
    doubled = advice(RACE | {"rounding_error": "1"}, [0, 0], step="1")
    assert doubled.action.changes == {"x": "4"}


def test_versus_narrows_the_question_for_trees():
    forest = [
        stump("x", 0, 2, below="3") | {"class": 1},
        stump("y", 0, 3, below="3") | {"class": 2},
    ]
    model = trees(NUMBERS, forest, ["1", "0", "0"], ABC)
    assert scores(advice(model, [0, 0])) == {"y": 3, "x": 2}
    against = advice(model, [0, 0], versus="b")
    assert (scores(against), against.action.changes) == ({"x": 2}, {"x": "3"})


def test_an_exclusion_holds_with_several_classes(tmp_path):
    colour = COLOUR | {"weights": {"red": ["0"] * 3, "blue": ["0", "5", "0"]}}
    model = RACE | {"version": 3, "inputs": "float64", "features": [*RACE["features"], colour]}
    model |= {"exclude": [{"colour": ["blue"], "y": {"upper": "0.5"}}]}
    bundle = bundle_of(tmp_path, model, "x,y,colour\n0,0,red\n", "--immutable", "x")
    assert bundle.results[0]["action"]["changes"].keys() == {"y", "colour"}
    assert (bundle.manifest["version"], bundle.verdict()) == (3, 0)


@pytest.mark.parametrize("special", [{}, {"special": {"2": "0"}}])
def test_a_decimal_feature_beside_a_block_can_change(special, tmp_path):
    bins = {"name": "x", "kind": "binned", "edges": ["1"], "weights": ["2", "0"]} | special
    colour = COLOUR | {"weights": {"red": "0", "blue": "0"}}
    model = document([bins, colour], "-1", version=3, exclude=[{"colour": ["blue"]}])
    bundle = bundle_of(tmp_path, model, "x,colour\n5,red\n")
    (true,) = bundle.results
    lie = true | {"action": true["action"] | NO_CHANGE | {"outcome": "impossible"}}
    assert (bundle.verdict(), bundle.verdict(results=[lie])) == (0, 1)
    assert xv.verify(xv.load_model(model), [[5, "red"]], [lie])[0].verdict == "refuted"


def test_a_link_in_trees_is_one_change(tmp_path):
    link = {"columns": ["x", "y"], "combinations": [["0", "0"], ["4", "0"], ["5", "5"]]}
    model = BOTH | {"version": 3, "links": [link]}
    for name, options, changes in (
        ("free", [], {"x": "5", "y": "5"}),
        ("held", ["--fall-only", "y"], {}),
    ):
        (tmp_path / name).mkdir()
        bundle = bundle_of(tmp_path / name, model, "x,y\n0,0\n", *options)
        assert (bundle.results[0]["action"]["changes"], bundle.verdict()) == (changes, 0)


def test_a_search_that_runs_out_is_inconclusive(monkeypatch):
    def run_out(_):
        raise OutOfBudgetError("the budget ran out")

    monkeypatch.setattr(TreeChanges, "action", run_out)
    for ask in (xv.reasons, lambda *given: xv.explain(*given, actionable=True)):
        result = ask(xv.load_model(BOTH), [0, 0])
        assert (result.verdict, result.action.outcome) == ("inconclusive", "undecided")


def test_a_change_beyond_the_estimators_limits_is_not_certified(tmp_path):
    limited = BOTH | {"version": 3, "reading": {"limits": {"x": [None, "2"]}}}
    model = xv.load_model(limited)
    assert xv.reasons(model, [0, 0]).verdict == "inconclusive"

    bundle = bundle_of(tmp_path, BOTH, "x,y\n0,0\n")
    assert [own.verdict for own in xv.verify(model, [[0, 0]], bundle.results)] == ["inconclusive"]
    checker = RowChecker.from_stored(json.dumps(limited).encode(), {}, None)
    (finding,) = checker.check(*bundle.rows, *bundle.results, *bundle.certificates)
    assert "x is beyond the model's limits" in str(finding)


def near_misses(error):
    """In each, the best change leaves the row (0, 0) a lead of 1."""
    x, y = real("x", 1, 0, 1), real("y", 0, 0, 1) | {"integer": True}
    common = {"version": 3, "rounding_error": str(error)}
    yield BOTH | common | {"bias": "-3"}
    yield document([x, y], "-2") | common
    yield document([x, y], "-2") | common | {"exclude": [{"y": {"lower": "1"}}]}
    lines = [x | {"weight": ["0", "0", "1"]}, y | {"weight": ["0"] * 3}]
    yield document(lines, ["0", "-2", "-2"], ABC) | common | {"rounding_error": str(error / 2)}


@pytest.mark.parametrize("error", [Fraction(1), Fraction(999, 1000)])
def test_no_change_has_a_warning_if_one_comes_within_the_rounding_error(error):
    for model in near_misses(error):
        result = advice(model, [0, 0])
        assert result.action.outcome == "impossible"
        is_warned = any("may be enough for the original" in own for own in result.warnings)
        assert is_warned == (error == 1)


def test_a_reason_that_does_nothing_alone_is_not_called_favourable():
    (result,) = xv.verify(
        xv.load_model(BOTH), [[0, 0]], [{"row": 1, "reasons": [{"feature": "x"}]}]
    )
    assert (result.answers.are_top, result.answers.in_favour) == (False, ())
    assert "favour" not in str(result)


@pytest.mark.parametrize("model", [BOTH, RACE])
def test_what_needs_a_precision_or_a_mean_is_refused(model):
    for table in ("distribution", "reference"):
        with pytest.raises(xv.InputError, match=r"not offered for trees|--versus CLASS"):
            xv.reasons(xv.load_model(model), [0, 0], **{table: [[0, 0]]})


def test_text_with_several_classes_needs_a_rival():
    words = {"name": "text", "kind": "text", "weights": {"free": ["0", "2", "1"]}}
    model = xv.load_model(document([words], ["1", "0", "0"], ABC, version=3))
    with pytest.raises(xv.InputError, match="--versus CLASS"):
        xv.reasons(model, "free")
    assert xv.reasons(model, "free", versus="a").certified


def lies_about(true):
    action, (first, *others) = true["action"], true["reasons"]
    score = Fraction(first["score_exact"]) + Fraction(1, 10**30)
    yield true | {"reasons": [first | {"score_exact": str(score)}, *others]}
    yield true | {"action": action | NO_CHANGE | {"outcome": "impossible"}}
    for step in (1, -1):
        moved = str(int(action["changes"]["x"]) + step)
        yield true | {"action": action | {"changes": action["changes"] | {"x": moved}}}
    more = {"changes": {"y": "1"}, "before": {"y": "0"}, "steps": {"y": "1"}}
    yield true | {"action": action | {key: action[key] | own for key, own in more.items()}}


@pytest.mark.parametrize(
    "model", [RACE, trees(NUMBERS, [stump("x", -1, 1, below="3"), stump("y", 0, -0.5, below="1")])]
)
def test_forged_records_are_rejected(model, tmp_path):
    bundle = bundle_of(tmp_path, model, "x,y\n0,0\n", "--step", "1")
    (true,) = bundle.results
    lies = list(lies_about(true))
    assert [bundle.verdict(results=[record]) for record in (true, *lies)] == [0] + [1] * len(lies)
    verdicts = [own.verdict for own in xv.verify(xv.load_model(model), [[0, 0]], [true, *lies])]
    assert verdicts == ["certified"] + ["refuted"] * len(lies)


def test_the_checker_confirms_the_evidence_before_it_uses_it(tmp_path, monkeypatch):
    model = trees(NUMBERS, [stump(name, -1, 1, below="3") for name in "xy"], "1")
    bundle = bundle_of(tmp_path, model, "x,y\n0,0\n", "--top", 1, "--fall-only", "x,y")
    (certificate,) = bundle.certificates
    assert {"splits", "escapes", "no_change"} <= certificate.keys()
    for forged in (
        {"escapes": [{"y": "0"}]},
        {"no_change": {"yes": []}},
        {"no_change": {"no": [0]}},
    ):
        assert bundle.verdict(certificates=[certificate | forged]) == 1
    bare = {key: certificate[key] for key in ("row", "order", "tree")}
    assert bundle.verdict(certificates=[bare]) == 0
    searches, search = [], TreeRow.wins_all_over
    monkeypatch.setattr(
        TreeRow, "wins_all_over", lambda *given: searches.append(1) or search(*given)
    )
    assert (bundle.verdict(), searches) == (0, [])


def test_the_command_filters_exports_and_resumes(tmp_path, monkeypatch):
    model, rows, table = tmp_path / "m.json", tmp_path / "r.csv", tmp_path / "out.csv"
    model.write_text(json.dumps(BOTH))
    rows.write_text("x,y\n0,0\n5,5\n0,5\n")
    command = ["reasons", model, rows, "--class", "no", "-o", tmp_path / "b", "--export", table]
    find = FindReasons.__call__

    def stop_at_the_last(task, case):
        if case.row.values == (0, 5):
            raise KeyboardInterrupt
        return find(task, case)

    with monkeypatch.context() as patch:
        patch.setattr(FindReasons, "__call__", stop_at_the_last)
        assert cli(*command).exit_code != 0
    resumed = cli(*command, "--resume")
    assert (resumed.exit_code, len(table.read_text().splitlines())) == (0, 3)
    assert xv.recheck(tmp_path / "b", model=model, rows=rows).certified


def fitted(kind, classes):
    from sklearn.datasets import load_wine
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = load_wine(return_X_y=True, as_frame=True)
    y = y.clip(upper=classes - 1)
    if kind == "logistic":
        estimator = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
        return estimator, xv.from_sklearn(estimator, X), X
    xgboost = pytest.importorskip("xgboost")
    estimator = xgboost.XGBClassifier(n_estimators=12, max_depth=3, n_jobs=1).fit(X, y)
    return estimator, xv.from_xgboost(estimator, X), X


@pytest.mark.long
@pytest.mark.parametrize(("kind", "classes"), [("xgboost", 2), ("xgboost", 3), ("logistic", 3)])
def test_every_suggested_change_flips_the_estimator(kind, classes, tmp_path):
    estimator, model, X = fitted(kind, classes)
    rows = X[::9].reset_index(drop=True)
    results = xv.reasons(model, rows, immutable=["alcohol"], output=tmp_path / "b")
    assert results.certified
    assert xv.recheck(tmp_path / "b").certified
    changed = rows.copy()
    for place, result in enumerate(results):
        for name, cell in result.action.changes.items():
            changed.loc[place, name] = float(cell)
    has_change = [result.action.outcome == "change" for result in results]
    assert list(estimator.predict(changed) != estimator.predict(rows)) == has_change
    assert sum(has_change) > len(rows) / 2

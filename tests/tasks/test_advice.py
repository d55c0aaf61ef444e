"""Inflated rules and actionable changes."""

from fractions import Fraction
from itertools import combinations

import printed
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import models_and_rows
from support import case, document, real, records, refusal, switch

import xlcverify as xv

MIXED = case("mixed")


def model_of(*features, bias="0", **keys):
    return xv.load_model(document(list(features), bias, **keys))


@given(models_and_rows(most=4), st.sampled_from([None, "1", "0.3"]))
def test_an_inflated_rule_as_printed_is_sufficient_and_maximal(drawn, step):
    model, row = drawn
    result = xv.explain(xv.load_model(model), row, inflate=True, limit=2, step=step)
    assert result.certified, result
    label = reference.predict(model, row)
    worst = min if label == "yes" else max
    for axp, rule in zip(result.explanations, result.inflated, strict=True):
        assert tuple(rule.conditions) == axp
        terms, left_out = {}, {}
        for f in model["features"]:
            name, text = f["name"], rule.conditions.get(f["name"])
            by = Fraction(rule.narrowed.get(name, 0))
            ends = printed.bounds(text or "", name)
            cells = printed.many_cells(f, [e + way * by for e in ends for way in (-1, 0, 1)])
            inside = [c for c in cells if not text or printed.admits(text, f, c)]
            assert not text or printed.admits(text, f, row[name])
            terms[name] = worst(reference.term(f, cell) for cell in inside)
            left_out[name] = [
                reference.term(f, c)
                for c in cells
                if c not in inside
                and not (by and c and any(abs(Fraction(c) - end) <= by for end in ends))
            ]
        total = sum(terms.values())
        assert reference.decides(model, total) == label
        for name, others in left_out.items():
            assert all(reference.decides(model, total - terms[name] + t) != label for t in others)


def allowed_cells(feature, own, limit, extra=()):
    if limit == "immutable":
        return []
    if feature["kind"] == "categorical":
        return list(feature["weights"])
    codes = set(map(Fraction, feature.get("special", ())))
    numbers = {Fraction(c) for c in (*printed.many_cells(feature), *extra) if c} - codes
    if limit and (own is None or Fraction(own) in codes):
        return []
    way = {"rise_only": 1, "fall_only": -1, None: 0}[limit]
    return [
        str(x)
        for x in numbers
        if printed.in_domain(feature, x) and (not way or way * (x - Fraction(own)) >= 0)
    ]


@given(models_and_rows(most=4), st.data())
def test_a_change_as_printed_is_allowed_flips_and_is_least(drawn, data):
    model, row = drawn
    margin = Fraction(data.draw(st.sampled_from(["0", "0", "0.5"])))
    model, features = model | {"rounding_error": str(margin)}, model["features"]
    kinds = [None, None, "immutable", "rise_only", "fall_only"]
    limit = {
        f["name"]: data.draw(st.sampled_from(kinds[: 3 if f["kind"] == "categorical" else 5]))
        for f in features
    }
    limits = {key: [name for name in limit if limit[name] == key] for key in kinds[2:]}
    result = xv.explain(xv.load_model(model), row, actionable=True, step="0.25", **limits)
    assert result.certified, result
    label, action = reference.predict(model, row), result.action

    def clears(point, margin=margin):
        total = sum(reference.term(f, point[f["name"]]) for f in features)
        far = not margin or abs(total + Fraction(model["bias"])) > margin
        return far and reference.decides(model, total) != label

    best = {}
    for f in features:
        cells = [row[f["name"]], *allowed_cells(f, row[f["name"]], limit[f["name"]])]
        best[f["name"]] = (min if label == "yes" else max)(
            cells, key=lambda c: reference.term(f, c)
        )
    sizes = [
        size
        for size in range(len(row) + 1)
        for names in combinations(row, size)
        if clears(row | {name: best[name] for name in names})
    ]
    if not sizes:
        assert action.outcome == ("borderline" if clears(best, 0) else "impossible")
        assert result.explanations == ()
        return
    assert len(action.changes) == sizes[0] and clears(point := row | action.changes)
    for f in (f for f in features if f["name"] in action.changes):
        name, new = f["name"], action.changes[f["name"]]
        if f["kind"] == "categorical":
            assert limit[name] is None and new in f["weights"]
            continue
        cells = allowed_cells(f, row[name], limit[name], [new])
        assert Fraction(new) in map(Fraction, cells)
        if row[name] is not None and row[name] not in f.get("special", ()):
            distance = abs(Fraction(new) - (own := Fraction(row[name])))
            nearer = [c for c in cells if abs(Fraction(c) - own) < distance]
            assert not any(clears(point | {name: cell}) for cell in nearer)


@pytest.mark.parametrize("inputs", ["decimal", "float64", "float32"])
def test_printed_numbers_stay_true(inputs):
    model = model_of(real("x", 1, 0, 1), bias="-0.504", inputs=inputs)
    assert xv.explain(model, [0.2], actionable=True, step=0.01).changes == {"x": "0.51"}
    assert xv.explain(model, [0.9], actionable=True, step=0.01).changes == {"x": "0.5"}
    for x, text in ((0.9, "x >= 0.51"), (0.2, "x <= 0.5"), (0.505, "x >= 0.505")):
        result = xv.explain(model, [x], inflate=True, step=0.01)
        assert result.certified and result.inflated[0].conditions == {"x": text}


def test_a_change_clears_the_rounding_band_or_says_that_none_does():
    model = model_of(real("x", 1, 0, 1), bias="-0.5", rounding_error="0.1")
    assert xv.explain(model, [0], actionable=True).changes == {"x": "0.601"}
    model = model_of(real("x", 1, 0, 1), bias="-0.95", rounding_error="0.1")
    result = xv.explain(model, [0], actionable=True)
    assert result.certified and result.action.outcome == "borderline" and "rounding" in str(result)


def test_a_change_is_never_a_code_a_missing_value_or_an_unlisted_category():
    x = real("x", 1, 0, 10, missing="50", special={"6": "50"})
    model = model_of(x, switch("s", 0) | {"other": "50"}, bias="-5.5")
    assert xv.explain(model, [1, "on"], actionable=True).changes == {"x": "7"}
    assert xv.explain(model, [1, "on"], immutable="x").action.outcome == "impossible"


def test_odd_names_and_labels_are_read_back():
    weights = {"a, b": "1", "(missing)": "1", "x or y": "1", 'q"': "1", "bad": "-9"}
    edges = {"kind": "binned", "edges": ["0", "1"], "weights": ["1", "-9", "1"], "missing": "1"}
    model = model_of(
        {"name": "c in {d}", "kind": "categorical", "weights": weights, "missing": "-9"},
        {"name": "(n or 1"} | edges,
    )
    result = xv.explain(model, ["a, b", 5], inflate=True)
    assert result.certified and list(result.inflated[0].conditions.values()) == [
        '"c in {d}" in {"a, b", "(missing)", x or y, "q\\""}',
        "((n or 1 < 0 or (n or 1 >= 1 or (n or 1 is missing)",
    ]


def verdict_on(record, row=2):
    (found,) = xv.verify(xv.load_model(MIXED[0]), MIXED[1], [{"row": row} | record])
    return [o.claim for o in found.obligations if o.status == "refuted"] or found.verdict


@pytest.mark.parametrize(
    ("income", "narrowed", "outcome"),
    [
        ("income <= 50000", "0", "certified"),
        ("income <= 49000", "1000", "certified"),
        ("income <= 50000.001", "0", ["inflated-sufficient"]),
        ("income <= 19000", "0", ["inflated-sufficient"]),
        ("income <= 49999.999", "0", ["inflated-maximal"]),
        ("income <= 49000", "999", ["inflated-maximal"]),
        ("1 <= income <= 50000", "0", ["inflated-maximal"]),
    ],
)
def test_the_oracles_judge_an_inflated_rule(income, narrowed, outcome):
    conditions = {"income": income, "arrears": "arrears in {Some}"}
    rule = {"conditions": conditions, "narrowed": {"income": narrowed}}
    assert verdict_on({"inflated": [rule]}) == outcome


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        ({"changes": {"income": "80100"}}, "certified"),
        ({"changes": {"income": "80000"}}, ["action-flips"]),
        ({"changes": {"income": "100001"}}, ["action-flips"]),
        ({"changes": {"income": "80100"}, "fall_only": ["income"]}, ["action-flips"]),
        ({"changes": {"income": "80100"}, "immutable": ["income"]}, ["action-flips"]),
        ({"changes": {"income": "80200"}}, ["action-least"]),
        ({"changes": {"income": "30100", "arrears": "None"}}, ["action-smallest"]),
        ({"outcome": "impossible", "immutable": ["income", "debt"]}, "certified"),
        ({"outcome": "impossible", "immutable": ["income"]}, ["action-impossible"]),
        ({"outcome": "borderline", "immutable": ["income", "debt"]}, ["action-impossible"]),
    ],
)
def test_the_oracles_judge_an_action(action, outcome):
    assert verdict_on({"action": action | {"steps": {"income": "100"}}}) == outcome


@pytest.mark.parametrize(
    "options", [["--inflate", "--all"], ["--immutable", "income", "--step", "debt=0.05"]]
)
def test_the_records_verify(options):
    found = records("explain", *MIXED, *options)
    assert xv.verify(xv.load_model(MIXED[0]), MIXED[1], found).certified


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--immutable", "incom"], "did you mean 'income'"),
        (["--immutable", ""], "names no feature"),
        (["--rise-only", "arrears"], "no order"),
        (["--rise-only", "debt", "--fall-only", "debt"], "two constraints"),
        (["--actionable", "--all"], "one smallest CXp"),
        (["--actionable", "--kind", "axp"], "one smallest CXp"),
        (["--inflate", "--kind", "cxp"], "only listed AXps"),
        (["--inflate", "--step", "0"], "above 0"),
        (["--inflate", "--step", "det=1"], "did you mean 'debt'"),
        (["--inflate", "--step", "arrears=1"], "not a number"),
        (["--step", "1"], "ask for one"),
    ],
)
def test_bad_options(options, words):
    assert words in refusal("explain", *MIXED, *options)

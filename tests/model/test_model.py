"""Numbers, features, rows outside the domain, and how conditions print."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import document, real, switch

import xlcverify as xv
from xlcverify.model.grid import Grid
from xlcverify.support.numbers import format_number, parse_number


@given(st.one_of(st.fractions(), st.floats(allow_nan=False, allow_infinity=False).map(Fraction)))
def test_numbers_survive_writing(value):
    assert parse_number(format_number(value)) == value


def test_numbers_beyond_pythons_digit_limit_are_certified():
    model = xv.load_model(
        document([switch("a", "0." + "3" * 6000), switch("b", "1e-5000")], "-1/3")
    )
    result = xv.certify(model, ["on", "on"])
    assert (result.verdict, result.axps) == ("certified", (("a", "b"),))


@given(st.floats(-(2.0**100), 2.0**100, width=32), st.sampled_from([1, -1]))
def test_float32_neighbours_and_text(x, direction):
    grid = Grid("float32")
    expected = np.nextafter(np.float32(x), np.float32(direction * np.inf))
    assert grid.beside(Fraction(x), direction, strictly=True) == float(expected)
    assert grid.rounded(parse_number(grid.text(Fraction(x)))) == x


def binned(**keys):
    return {
        "name": "x",
        "kind": "binned",
        "edges": ["0.1", "5"],
        "weights": ["-1", "1", "-1"],
        **keys,
    }


CLIPPED = [
    {"lower": "0", "upper": "4", "weight": "1", "offset": "-1"},
    {"lower": "5", "upper": "9", "weight": "0", "offset": "3"},
]


@pytest.mark.parametrize(
    ("feature", "cell", "text"),
    [
        (real("x", 1, -5, 5), "2.50", "x >= 2.5"),
        (real("x", -1, -5, 5), "2", "x >= 2"),
        (real("x", 1, -5, 5), "-1/3", "x <= -1/3"),
        (real("x", 1, -5, 5, inputs="float64"), "0.1", "x >= 0.1"),
        (real("x", 1, -5, 5, special={"99": "-1", "98": "7", "-9": "-1"}), "2", "x >= 2 (not 99)"),
        (real("x", 1, -5, 5, special={"99": "1"}), "99", "x = 99"),
        (real("x", 1, -5, 5, missing="1"), "", "x is missing"),
        (real("x", 0, -5, 5, missing="1"), "3", "x is a number"),
        (binned(), "1", "0.1 <= x < 5"),
        (binned(closed="right"), "5", "0.1 < x <= 5"),
        (binned(special={"2": "-1"}), "1", "0.1 <= x < 5 (not 2)"),
        (binned(), "5", "x >= 5"),
        (binned(integer=True), "1", "1 <= x <= 4"),
        (binned(inputs="float32"), "1", "0.1 <= x <= 4.9999995"),
        (binned(inputs="float64", closed="right"), "0.1", "0.09999999999999999 < x <= 5"),
        (binned(name="5"), "1", "0.1 <= 5 < 5"),
        (binned(name="5"), "0", "5 < 0.1"),
        ({"name": "x", "kind": "piecewise", "pieces": CLIPPED}, "2", "x >= 2"),
        ({"name": "x", "kind": "piecewise", "pieces": CLIPPED}, "6", "x >= 5"),
        (
            {"name": "a>b", "kind": "categorical", "weights": {"x\x1b": "1", "y": "0"}},
            "x\x1b",
            '"a>b" = "x\\u001b"',
        ),
    ],
)
def test_conditions_print_truthfully(feature, cell, text):
    result = xv.explain(xv.load_model(document([feature])), [cell])
    assert (result.verdict, result.conditions) == ("certified", {feature["name"]: text})


def test_float_inputs_round_the_cell_and_decimal_inputs_do_not():
    def predicted(inputs, cell):
        return xv.explain(
            xv.load_model(document([real("x", 1, 0, 1)], "-0.1", inputs=inputs)), [cell]
        ).prediction

    assert [predicted("decimal", cell) for cell in ("0.1", 0.1, np.float32(0.1))] == ["no"] * 3
    assert predicted("float64", "0.1") == predicted("float32", 0.1) == "yes"


def test_a_row_beyond_the_bounds_widens_them_for_itself_alone():
    model = xv.load_model(document([real("x", 1, 0, 10), switch("s", 30)], "-5"))
    outside, inside = xv.certify(model, [[-20, "on"], [0, "on"]])
    assert (outside.bounds, inside.bounds) == ({"x": ("-20", "10")}, {})
    assert outside.warnings == (
        "x = -20 is outside the bounds [0, 10]; this row's claims hold within [-20, 10]",
    )
    with pytest.raises(xv.InputError, match=r"row 1, column 'x': -20 is outside"):
        xv.certify(model, [-20, "on"], strict_domain=True)


def test_an_unlisted_category_is_scored_with_a_warning_and_can_be_a_witness():
    feature = {
        "name": "c",
        "kind": "categorical",
        "weights": {"own": "1", "(other)": "1"},
        "other": "-1",
    }
    listed, unlisted = xv.certify(xv.load_model(document([feature])), [["own"], ["onw"]])
    assert (listed.changes, listed.warnings) == ({"c": "((other))"}, ())
    assert (unlisted.prediction, unlisted.verdict) == ("no", "certified")
    assert "did you mean 'own'" in unlisted.warnings[0]


def test_every_key_of_each_version_survives_loading_and_saving(tmp_path):
    from support import ROOT

    for stored in sorted((ROOT / "tests" / "stored").glob("model-v*.json")):
        xv.save_model(xv.load_model(stored), tmp_path / stored.name)
        assert json.loads((tmp_path / stored.name).read_text()) == json.loads(stored.read_text())
    assert len(list(tmp_path.iterdir())) == 4

"""Rows outside a model's domain."""

import pytest
from support import document, real, switch

import xlcverify as xv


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

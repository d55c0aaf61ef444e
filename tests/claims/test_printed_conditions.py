"""How the conditions of a rule print."""

import pytest
from support import document, real

import xlcverify as xv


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

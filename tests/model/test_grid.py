"""Inputs that are floats of a given width."""

from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import document, real

import xlcverify as xv
from xlcverify.model.grid import Grid
from xlcverify.support.numbers import parse_number


@given(st.floats(-(2.0**100), 2.0**100, width=32), st.sampled_from([1, -1]))
def test_float32_neighbours_and_text(x, direction):
    grid = Grid("float32")
    expected = np.nextafter(np.float32(x), np.float32(direction * np.inf))
    assert grid.beside(Fraction(x), direction, strictly=True) == float(expected)
    assert grid.rounded(parse_number(grid.text(Fraction(x)))) == x


def test_float_inputs_round_the_cell_and_decimal_inputs_do_not():
    def predicted(inputs, cell):
        return xv.explain(
            xv.load_model(document([real("x", 1, 0, 1)], "-0.1", inputs=inputs)), [cell]
        ).prediction

    assert [predicted("decimal", cell) for cell in ("0.1", 0.1, np.float32(0.1))] == ["no"] * 3
    assert predicted("float64", "0.1") == predicted("float32", 0.1) == "yes"

"""The oracles' own arithmetic, against NumPy's floats and against plain search."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import document, oracles_row, real

import xlcverify as xv
from xlcverify.claims.statements import Flip, Flips, Prediction
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.confirm import confirm
from xlcverify.oracles.meaning.changes import Multiples
from xlcverify.oracles.meaning.grids import DOWN, UP, grid_of
from xlcverify.oracles.meaning.values import OutsideDomainError
from xlcverify.support.budget import Budget


def exact(number):
    return Fraction(float(number))


@pytest.mark.parametrize("width", [32, 64])
@given(data=st.data())
def test_floats_have_numpys_neighbours_and_ties_go_to_the_even_one(width, data):
    grid, kind = grid_of(f"float{width}", False), np.dtype(f"float{width}").type
    info = np.finfo(kind)
    powers = st.integers(info.minexp - info.nmant, info.maxexp - 1).map(lambda e: 2.0**e)
    corners = powers | powers.map(lambda power: -power)
    floats = st.floats(-float(info.max), float(info.max), width=width, exclude_max=True)
    low = kind(data.draw(corners | floats))
    high = np.nextafter(low, kind(math.inf))
    middle = (exact(low) + exact(high)) / 2

    assert grid.holds(exact(low)) and not grid.holds(middle)
    assert grid.first_from(exact(low), UP, strictly=True) == exact(high)
    assert grid.first_from(exact(high), DOWN, strictly=True) == exact(low)
    assert grid.first_from(exact(low), UP, strictly=False) == exact(low)
    assert grid.first_from(middle, UP, strictly=False) == exact(high)
    assert grid.first_from(middle, DOWN, strictly=True) == exact(low)
    assert grid.rounded(middle) == exact(kind(float(middle)))
    assert grid.read(grid.write(exact(low))) == exact(low)


@given(st.fractions(-(10**30), 10**30))
@example(1 + Fraction(1, 2**24) + Fraction(1, 2**60))  # Rounded once, it would go up.
def test_float32_is_reached_by_way_of_float64(value):
    assert grid_of("float32", False).rounded(value) == exact(np.float32(float(value)))


def test_nothing_lies_beyond_the_largest_float():
    grid, largest = grid_of("float32", False), exact(np.finfo(np.float32).max)
    assert grid.read(grid.write(largest)) == grid.rounded(largest + 1) == largest
    assert not grid.holds(Fraction(2**128))
    with pytest.raises(OutsideDomainError, match="no float32 value lies beyond"):
        grid.first_from(largest, UP, strictly=True)
    with pytest.raises(OutsideDomainError, match="too large for float32"):
        grid.rounded(-largest - 2**103)


def test_whole_floats_skip_the_numbers_that_are_no_floats():
    grid = grid_of("float32", True)
    assert grid.first_from(Fraction(2**24), UP, strictly=True) == 2**24 + 2
    assert grid.first_from(Fraction(-5, 2), DOWN, strictly=True) == -3


@pytest.mark.parametrize("keys", [{}, {"inputs": "float32"}, {"integer": True}])
@given(st.fractions(-3, 3), st.sampled_from(["1/10", "3/2", "1"]), st.booleans())
def test_the_next_multiple_is_the_one_that_a_search_finds(keys, value, step, strictly):
    model = xv.load_model(document([real("x", 1, -9, 9, special={"0": "1", "1": "1"}, **keys)]))
    (feature,) = oracles_row(model, [2]).model.features
    rounded = (feature.grid.rounded(times * Fraction(step)) for times in range(-70, 71))
    usable = [number for number in rounded if feature.grid.holds(number) and number not in (0, 1)]
    usable = [number for number in usable if not (strictly and number == value)]
    multiples = Multiples(feature, Fraction(step))
    assert multiples.first_from(value, UP, strictly=strictly) == min(
        n for n in usable if n >= value
    )
    assert multiples.first_from(value, DOWN, strictly=strictly) == max(
        n for n in usable if n <= value
    )


def test_an_integer_is_not_offered_a_fraction_as_a_smaller_change():
    model = xv.load_model(document([real("x", 1, 0, 9, integer=True)], "-2.25"))
    claim = {"row": 1, "action": {"changes": {"x": "3"}, "steps": {"x": "0.5"}}}
    assert xv.verify(model, [[1]], [claim]).certified


@pytest.mark.parametrize(
    ("bounds", "value", "error"),
    [((-2, 1), 1, 1), ((-2, 1), 2, 1), ((-2, 1), 5, 3), ((-2, 1), -4, 2), ((0, 0), 3, 4)],
)
def test_the_rounding_error_grows_with_the_reach_and_doubles_against_a_rival(bounds, value, error):
    feature = real("x", 0, *bounds) | {"weight": [0, 0, 0]}
    model = xv.load_model(document([feature], [1, 0, 0], "abc", rounding_error="1"))
    row = oracles_row(model, [value])
    assert row.model.rounding_error == error
    assert row.versus("b").model.rounding_error == 2 * error


LINE = xv.load_model(document([real("x", 1, 0, 4, inputs="float32")], "1"))


def statuses(value, *claims):
    findings = confirm(RowSubject(LINE, (Fraction(value),)), claims, Budget())
    return [obligation.status for obligation in findings.obligations]


def test_widened_bounds_must_be_stated_and_read_back_as_they_are():
    assert statuses(5, Prediction("yes", {"x": ("0", "5")})) == ["confirmed"]
    for bounds in ({}, {"x": ("0", "6")}, {"x": ("1", "5")}):
        assert statuses(5, Prediction("yes", bounds)) == ["refuted"]
    assert statuses(4, Prediction("yes", {"x": ("0", "4")})) == ["refuted"]


def test_a_stated_witness_must_lie_in_the_domain():
    assert statuses(2, Flips([Flip(["-3"], "no")])) == ["refuted"]


def test_a_value_that_was_not_rounded_to_its_grid_is_refused():
    with pytest.raises(OutsideDomainError, match=r"'0\.1' is outside the domain of 'x'"):
        statuses("0.1", Prediction("yes", {}))

"""Exact numbers as text."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st
from support import document, switch

import xlcverify as xv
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

"""The model, the oracles and the checker each work out a curve alone. mpmath is the outside opinion."""

import re
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import curve, curved_model, document

import xlcverify as xv
from xlcverify.checker import arithmetic as checker_arithmetic
from xlcverify.checker import curves as checker_curves
from xlcverify.checker.enclosures import Enclosure as CheckerEnclosure
from xlcverify.checker.findings import Finding
from xlcverify.model.curves.curve import Curve
from xlcverify.model.curves.enclosures import UndefinedError, arithmetic
from xlcverify.model.curves.expressions import derivative, parse, text_of
from xlcverify.model.curves.turns import turning_points
from xlcverify.model.grid import Grid
from xlcverify.oracles.meaning.curves import jets
from xlcverify.oracles.meaning.curves.formulas import program_of
from xlcverify.oracles.meaning.curves.function import Function
from xlcverify.oracles.meaning.curves.ranges import exactly
from xlcverify.oracles.meaning.grids import grid_of
from xlcverify.support.budget import Budget

ZERO = Fraction(0)
MATHS = mpmath.mp.clone()
MATHS.dps = 150


def real_function(text):
    """The test's own formulas are safe to run."""
    code = re.sub(r"(?<![a-z])([0-9.]+(?:e-?[0-9]+)?)", r"number('\1')", text)
    names = {"log": MATHS.log, "exp": MATHS.exp, "sqrt": MATHS.sqrt, "number": MATHS.mpf}
    names["probit"] = lambda p: MATHS.sqrt(2) * MATHS.erfinv(2 * p - 1)
    return lambda x: eval(code, names | {"x": x})


def real(number):
    return MATHS.mpf(number.numerator) / number.denominator


def exact(value):
    """To 120 places."""
    return Fraction(int(MATHS.nint(value * 10**120)), 10**120)


def true_term(weights, x):
    value = sum(real(weight) * real_function(text)(real(x)) for text, weight in weights.items())
    return round(round(exact(value), 40), 20)


def evaluators(weights):
    return [Curve(weights).at, Function(ZERO, weights).term, checker_curves.Curve(ZERO, weights)]


def cuts_of_each(weights, lower, upper, inputs="float64"):
    lower, upper = Fraction(lower), Fraction(upper)
    grid = checker_arithmetic.Grid(checker_arithmetic.ROUNDINGS[inputs], False)
    pieces = checker_curves.Curve(ZERO, weights).monotone_pieces(lower, upper, grid)
    return [
        [lower, *turning_points(Curve(weights), lower, upper, Grid(inputs)), upper],
        Function(ZERO, weights).cuts(lower, upper, grid_of(inputs, False), Budget()),
        [lower, *(piece.upper.at for piece in pieces)],
    ]


formulas = st.recursive(
    st.sampled_from(["x", "x", "x", "2", "0.3", "1e-3"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*/"), inner).map(" ".join),
        inner.map("({})".format),
        inner.map("-{}".format),
        st.builds("({})**{}".format, inner, st.sampled_from(["2", "3", "-1", "0.5", "(-1.5)"])),
        st.builds("{}({})".format, st.sampled_from(["log", "sqrt"]), inner),
        inner.map("exp(1 / (1 + ({})**2))".format),
        inner.map("probit(1 / (2 + ({})**2))".format),
    ),
    max_leaves=5,
)
numbers = st.integers(1, 4000).map(lambda n: Fraction(n / 1000))


@given(formulas, numbers)
def test_all_three_give_the_real_value_rounded(text, x):
    weights = {text: Fraction(-7, 3)}
    try:
        expected = Curve(weights).at(x)
    except xv.InputError:
        assume(False)
    assert expected == true_term(weights, x)
    assert Curve({text_of(parse(text)): Fraction(-7, 3)}).at(x) == expected
    assert [term(x) for term in evaluators(weights)] == [expected] * 3


@given(formulas, numbers, st.sampled_from([0, 1e-9, 1e-3, 0.2]), st.floats(0, 1))
def test_enclosures_hold_the_value_and_two_derivatives(text, lower, width, share):
    upper = lower + Fraction(width)
    operations, expression = arithmetic(38), parse(text)
    orders = [expression, derivative(expression), derivative(derivative(expression))]
    try:
        engine = [operations.enclose(e, operations.between(lower, upper)) for e in orders]
        oracle = jets.run(program_of(text), exactly(lower, 42) | exactly(upper, 42), 2)
        x = CheckerEnclosure(*operations.between(lower, upper))
        checker = checker_curves.Curve(ZERO, {text: Fraction(1)}).series(x, 3)
    except (UndefinedError, ArithmeticError):
        assume(False)
    inside = real(lower + Fraction(share) * Fraction(width))
    for order in range(3):
        value = exact(MATHS.diff(real_function(text), inside, order))
        noise = Fraction(1, 10**100)  # That of the numerical derivative.
        factor = 2 if order == 2 else 1
        found = [engine[order], (oracle[order].least, oracle[order].most)]
        found.append([factor * Fraction(end) for end in checker[order]])
        for low, high in found:
            assert Fraction(low) - noise <= value <= Fraction(high) + noise


@pytest.mark.parametrize("chance", ["1e-12", "1e-7", "0.3", "0.5", "0.9999999", "0.999999999999"])
def test_probit_over_its_whole_range(chance):
    weights = {"probit(x)": Fraction(10**60)}  # This asks for 80 digits.
    expected = true_term(weights, Fraction(chance))
    assert [term(Fraction(chance)) for term in evaluators(weights)] == [expected] * 3


@pytest.mark.parametrize("formula", ["log(x) / log(10) - 1", "(x / 3) * 3 / 100", "x**0.5 / 10"])
@pytest.mark.parametrize(("units", "rounded"), [("0.5", 0), ("1.5", 2), ("-2.5", -2)])
def test_a_value_that_is_exactly_halfway_goes_to_the_even_term(formula, units, rounded):
    """Each formula is 1 at 100, which no enclosure can show."""
    weights = {formula: Fraction(Decimal(units).scaleb(-20))}
    terms = [term(Fraction(100)) for term in evaluators(weights)]
    assert terms == [Fraction(rounded, 10**20)] * 3


SHAPES = [
    ({"(x - 47.3)**2": "-0.002"}, 18, 90, ["47.3"]),
    ({"log(x)": "0.7", "x": "-0.0003"}, 250, 18424, ["7000/3"]),
    ({"x**3": "1", "x**2": "-3", "x": "3"}, -5, 9, []),
    ({"x**4": "1", "x**2": "-2"}, -3, 3, ["-1", "0", "1"]),
    ({"x": "1", "log(1 + x)": "-1"}, "-0.5", 4, ["0"]),
    ({"sqrt(x)": "1", "x": "-1"}, 0, 9, ["1/4"]),
    ({"sqrt(log(x + 1))": "3"}, 0, 11, []),
    ({"sqrt((x - 1)**2)": "1"}, 0, 3, ["1"]),
    ({"(x - 3000)**2": "1e-7", "(x - 3900)**2": "-1.0000001e-7"}, 250, 18424, []),
    ({"exp(-(x - 5000.25)**2 * 1e6)": "1"}, 0, 10000, ["5000.25"]),
    ({"1 - 2 / (exp(2 * x) + 1)": "1"}, -20000, 20000, []),
]


@pytest.mark.long
@pytest.mark.parametrize(("weights", "lower", "upper", "turns"), SHAPES)
def test_all_three_find_every_turn_and_the_same_extremes(weights, lower, upper, turns):
    weights = {text: Fraction(weight) for text, weight in weights.items()}
    expected = [true_term(weights, Fraction(x)) for x in (lower, *turns, upper)]
    found = zip(cuts_of_each(weights, lower, upper), evaluators(weights), strict=True)
    for cuts, term in found:
        terms = [term(cut) for cut in cuts]
        assert (min(terms), max(terms)) == (min(expected), max(expected))
        assert set(terms) == set(expected)


def test_a_pole_between_two_floats_is_a_turn():
    weights = {"1 / (x - 0.1)": Fraction(1)}
    above = Grid("float32").rounded(Fraction("0.1"))
    below = Grid("float32").beside(above, -1, strictly=True)
    assert cuts_of_each(weights, 0, 1, "float32") == [[0, below, above, 1]] * 3


@pytest.mark.parametrize(
    "text", ["log(x)", "1 / x", "x**-2", "sqrt(x - 1)", "(x - 1)**0.5", "probit(x)", "exp(999 + x)"]
)
def test_none_gives_a_value_where_there_is_none(text):
    for term in evaluators({text: Fraction(1)}):
        with pytest.raises((xv.InputError, Finding)):
            term(ZERO)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x^2", "'\\^' is not understood"),
        ("__import__('os')", "is not understood"),
        ("age**2", "'age' is not understood"),
        ("sin(x)", "is not understood"),
        ("x.real", "is not understood"),
        ("x if x else 1", "is not understood"),
        ("2**x", "exp\\(b \\* log\\(a\\)\\)"),
        ("x**1001", "within ±1,000"),
        ("1_000 * x", "not a finite number"),
        ("0x10", "not a finite number"),
        ("True", "not a finite number"),
        ("2 x", "not well formed"),
        ("", "not well formed"),
        ("(" * 900 + "x" + ")" * 900, "not well formed"),
        ("-" * 60 + "x", "nested deeper"),
        ("x + " * 600 + "x", "over 2,000 characters"),
    ],
)
def test_a_bad_formula_is_refused_with_its_place(text, message):
    with pytest.raises(xv.InputError, match=f"feature 1 \\('a'\\).*{message}"):
        curved_model([curve("a", {text: "1"}, 1, 2)])


def test_a_curve_needs_a_discrete_grid_and_version_3():
    with pytest.raises(xv.InputError, match="floats or whole numbers"):
        curved_model([curve("a", {"x**2": "1"}, 1, 2, inputs="decimal")])
    with pytest.raises(xv.InputError, match="needs version 3"):
        xv.load_model(document([curve("a", {"x**2": "1"}, 1, 2)]))


@pytest.mark.long
def test_formulas_that_cancel_exactly_are_an_error_and_no_hang():
    model = curved_model([curve("a", {"log(2 * x)": "1", "log(x)": "-1"}, 1, 1000)])
    with pytest.raises(xv.InputError, match=r"feature 'a'.*cancel each other"):
        xv.explain(model, [3])

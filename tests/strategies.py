"""Models built to break explainers: ties, equal and zero weights, and extreme magnitudes."""

import os
from fractions import Fraction

import reference
from hypothesis import strategies as st
from support import document

small = st.integers(-4, 4).map(Fraction)
extreme = st.builds(
    lambda m, e: m * Fraction(10) ** e, st.integers(-9, 9), st.sampled_from([-30, -12, 0, 12, 30])
)
nearly_equal = st.builds(
    lambda m, e: m + Fraction(e, 10**25), st.integers(-2, 2), st.integers(-2, 2)
)
thirds = st.fractions(-3, 3, max_denominator=7)
palettes = st.sampled_from([small, extreme, nearly_equal, thirds, st.one_of(small, extreme)])


def examples(usual):
    """How many examples to draw: more under ``make test-long``, or as the environment says."""
    return int(os.environ.get("XLCVERIFY_EXAMPLES", usual))


KINDS = ("categorical", "real", "binned", "piecewise")


@st.composite
def features(draw, name, numbers, kinds):
    weight = numbers.map(str)
    kind = draw(st.sampled_from(kinds))
    feature = {"name": name, "kind": kind}
    points = sorted(draw(st.sets(st.integers(-6, 6), min_size=4, max_size=4)))
    if kind == "categorical":
        feature["weights"] = {label: draw(weight) for label in "abc"[: draw(st.integers(1, 3))]}
    elif kind == "real":
        upper = points[draw(st.integers(0, 3))]
        feature |= {"weight": draw(weight), "lower": str(points[0]), "upper": str(upper)}
    elif kind == "binned":
        edges = points[: draw(st.integers(1, 2))]
        feature["edges"] = [str(edge) for edge in edges]
        feature["weights"] = [draw(weight) for _ in range(len(edges) + 1)]
        feature["closed"] = draw(st.sampled_from(["left", "right"]))
    else:
        feature["pieces"] = [
            {"lower": str(low), "upper": str(high), "weight": draw(weight), "offset": draw(weight)}
            for low, high in (points[:2], points[2:])
        ]
    rarely = st.sampled_from([False, False, False, True])
    if draw(rarely):
        feature["missing"] = draw(weight)
    if draw(rarely):
        code = draw(st.sampled_from(["0.25", "-999"]))
        feature |= (
            {"other": draw(weight)} if kind == "categorical" else {"special": {code: draw(weight)}}
        )
    return feature


@st.composite
def models_and_rows(draw, most=7, kinds=KINDS):
    """The bias puts some point of the domain exactly on the boundary, or a hair from it."""
    numbers = draw(palettes)
    drawn = [draw(features(f"f{i}", numbers, kinds)) for i in range(draw(st.integers(1, most)))]
    row = {f["name"]: draw(st.sampled_from(reference.cells(f))) for f in drawn}
    total = 0
    for f in drawn:
        terms = [reference.term(f, cell) for cell in reference.cells(f)]
        total += draw(st.sampled_from([min(terms), max(terms), reference.term(f, row[f["name"]])]))
    bias = -total + draw(st.sampled_from([0, 0, 1, -1])) * Fraction(1, 10**40)
    return document(drawn, str(bias), tie=draw(st.sampled_from(["negative", "positive"]))), row


@st.composite
def thresholds(draw, most=13):
    """Descending gaps, and a need that is on or beside the sum of some of them."""
    from xlcverify.engine.threshold.reduction import Threshold

    base = draw(st.sampled_from([0, 1, 2**61, 10**60]))
    gap = st.builds(lambda m, e: max(1, m * base + e), st.integers(0, 3), st.integers(0, 5))
    gaps = sorted(draw(st.lists(gap, max_size=most)), reverse=True)
    need = sum(g for g in gaps if draw(st.booleans())) + draw(st.integers(-1, 1))
    width = draw(st.sampled_from([max(1, len(gaps)), 63, 64, 65, 129]))
    return Threshold(gaps, draw(st.permutations(range(width)))[: len(gaps)], need, width)

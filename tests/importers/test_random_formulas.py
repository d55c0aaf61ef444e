"""Random functions: each is refused, or its model is the function within the stated rounding, out to its limits."""

import os
import random
from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import xlcverify as xv
from xlcverify.importers.formulas.refusals import UntraceableError

pytestmark = pytest.mark.filterwarnings("ignore")

EXAMPLES = int(os.environ.get("XLCVERIFY_EXAMPLES", "30"))
FORMS = [
    "({a} + {b})", "({a} - {c})", "({a} * {b})", "({a} * {c})", "({a} / {c})", "({a} / (1 + abs({b})))",
    "({a} ** 2)", "abs({a})", "np.sqrt(abs({a}))", "np.log1p(abs({a}))", "np.log({a})", "np.tanh({a})",
    "np.exp(-abs({a}) / 9)", "np.maximum({a}, {c})", "np.minimum({a}, {b})", "np.clip({a}, -1, {c})",
    "np.where({a} > {c}, {b}, {c})", "np.where({a} <= {b}, {c}, {a})", "(1.0 * ({a} == {c}))",
    "np.nan_to_num(np.sqrt({a}))",
]  # fmt: skip


def code_of(draw, depth):
    if not depth:
        return "x"
    one, other = code_of(draw, depth - 1), code_of(draw, draw.randrange(depth))
    return draw.choice(FORMS).format(a=one, b=other, c=draw.choice([0.1, 0.7, 1, 2.5, 3, 10]))


def values_to_try(model, dtype):
    """Each piece's ends with the floats near them, and a sweep that goes well beyond the bounds."""
    (feature,) = model.features
    ends = [end for piece in feature.pieces for end in (piece.interval.lower, piece.interval.upper)]
    near = np.array([float(end) for end in ends if end is not None], dtype)
    values = [near + steps * np.spacing(near) for steps in range(-3, 4)]
    values += [np.linspace(-30, 30, 121), np.linspace(-3, 12, 31)]
    least, greatest = model.reading.limits.get(feature.name, (None, None))
    return [
        x
        for x in np.unique(np.concatenate(values).astype(dtype)).tolist()
        if (least is None or x >= least) and (greatest is None or x <= greatest)
    ]


def is_imported_faithfully(seed):
    draw = random.Random(seed)
    code, dtype = code_of(draw, draw.randint(1, 4)), draw.choice(["float64", "float64", "float32"])
    function = eval(f"lambda x: {code}")
    rows = np.linspace(draw.choice([-2.9, 0, 0.3]), 11.3, 20, dtype=dtype)[:, None]
    if not np.isfinite(function(rows)).all():
        return False
    pipeline = make_pipeline(FunctionTransformer(function), LogisticRegression())
    pipeline.fit(rows, np.arange(len(rows)) % 2)
    pipeline[-1].coef_[:] = 0.7
    try:
        model = xv.from_sklearn(pipeline, rows)
    except UntraceableError:
        return False
    values = values_to_try(model, dtype)
    scores = pipeline.decision_function(np.array(values, dtype)[:, None]).tolist()
    for x, score in zip(values, scores, strict=True):
        # Beyond the bounds this is no test of the rounding bound, but of which formula holds.
        is_inside = Fraction(x) in model.features[0].bounds
        allowed = model.rounding_error if is_inside else 1e-3 * (1 + abs(score))
        assert abs(model.score.at([Fraction(x)]) - Fraction(score)) <= allowed, (seed, code, x)
    return True


def test_random_functions():
    assert sum(map(is_imported_faithfully, range(EXAMPLES))) > 0.7 * EXAMPLES

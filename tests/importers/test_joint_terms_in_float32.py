"""A float32 row of a model with a binned ratio is refused only where the width may matter."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, FunctionTransformer

import xlcverify as xv
from xlcverify.model.blocks.formulas import Call, Column, Range
from xlcverify.model.blocks.narrow_floats import EVERY_NUMBER, FLOAT32, enclosure

A, B = Column("a"), Column("b")


def test_only_rows_at_an_edge_are_refused():
    draw = np.random.default_rng(0)
    rows = pd.DataFrame({"debt": draw.integers(0, 12, 60), "pay": draw.integers(1, 4, 60) * 10})
    rows = rows.astype(float)
    ratios = rows.debt / rows.pay
    ratio = FunctionTransformer(lambda frame: (frame.debt / frame.pay).to_frame("burden"))
    pipeline = make_pipeline(ratio, Binarizer(threshold=0.3), LogisticRegression())
    model = xv.from_sklearn(pipeline.fit(rows, np.where(ratios > 0.3, "bad", "good")), rows)
    at_the_edge, others = (rows[own].astype("float32") for own in (ratios == 0.3, ratios != 0.3))
    found = xv.explain(model, others, check=False)
    assert [own.prediction for own in found] == list(pipeline.predict(others))
    with pytest.raises(xv.InputError, match="debt / pay lies at an edge"):
        xv.explain(model, dict(at_the_edge.iloc[0]))


@pytest.mark.parametrize(
    ("formula", "compute"),
    [
        (Call("/", (A, Call("-", (B, 0.1)))), lambda a, b: a / (b - 0.1)),
        (Call("-", (Call("*", (A, B)), Call("*", (A, A)))), lambda a, b: a * b - a * a),
        (Call("log", (Call("/", (A, B)),)), lambda a, b: np.log(a / b)),
        (Call("**", (Call("*", (A, B)), 2.7)), lambda a, b: (a * b) ** 2.7),
    ],
)
def test_the_enclosure_holds_what_numpy_computes(formula, compute):
    draw = np.random.default_rng(0)
    first = 10 ** draw.uniform(-3, 5, 200)
    second = first * (1 + 10 ** draw.uniform(-8, 0, 200))
    narrow = compute(first.astype("float32"), second.astype("float32"))
    for a, b, value in zip(first.tolist(), second.tolist(), narrow.tolist(), strict=True):
        reached = enclosure(formula, {"a": Range(a, a), "b": Range(b, b)}, FLOAT32)
        assert -np.inf < reached.low <= min(value, compute(a, b))
        assert max(value, compute(a, b)) <= reached.high < np.inf


def test_what_may_overflow_or_be_undefined_can_reach_any_edge():
    columns = {"a": Range(1e30, 1e30), "b": Range(1e30, 1e30)}
    for formula in (Call("*", (A, B)), Call("sqrt", (Call("-", (A, B)),))):
        assert enclosure(formula, columns, FLOAT32) == EVERY_NUMBER

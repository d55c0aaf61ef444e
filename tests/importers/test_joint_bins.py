"""A ratio that is binned by another library's step, or whose bins are encoded afterwards."""

import numpy as np
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, classes
from feature_engine.discretisation import EqualFrequencyDiscretiser
from optbinning import BinningProcess
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import xlcverify as xv

FRAME, LABELS, _ = applicants()
ROWS, Y = FRAME[["pay", "cards", "debt"]], (LABELS == "good").astype(int)


def per_card(frame):
    return (frame.pay / (frame.cards + 1)).to_frame("ratio")


def with_burden(frame):
    return frame.assign(ratio=frame.debt / frame.pay)


def cut(frame):
    return pd.cut(per_card(frame).ratio, [0, 2, 5, np.inf], labels=False).to_frame()


def scorecard_bins():
    own = {"ratio": {"metric_missing": "empirical", "metric_special": 0.7}}
    return BinningProcess(
        [*ROWS, "ratio"],
        max_n_prebins=6,
        binning_fit_params={"ratio": {"special_codes": [0.0]}},
        binning_transform_params=own,
    )


STEPS = {
    "optbinning": lambda: [with_burden, scorecard_bins()],
    "feature_engine": lambda: [per_card, EqualFrequencyDiscretiser(q=4)],
    "one-hot": lambda: [cut, OneHotEncoder(drop="first")],
    "one-hot or nothing": lambda: [
        lambda f: np.digitize(per_card(f), [2, 5, 500]),
        OneHotEncoder(handle_unknown="ignore"),
    ],
}


def fitted(name):
    function, binner = STEPS[name]()
    return make_pipeline(FunctionTransformer(function), binner, LogisticRegression()).fit(ROWS, Y)


@pytest.mark.parametrize("name", STEPS)
def test_a_binned_ratio(name, tmp_path):
    pipeline = fitted(name)
    model = xv.from_sklearn(pipeline, ROWS)
    (joint,) = model.scores[0].joints
    assert joint.edges
    assert_accepted(model, ROWS, pipeline.predict, tmp_path, explained=2)


def test_a_ratio_on_an_edge_is_in_the_lower_bin():
    pipeline = fitted("one-hot")
    model = xv.from_sklearn(pipeline, ROWS)
    assert model.scores[0].joints[0].edges == (np.nextafter(2, 9), np.nextafter(5, 9))
    rows = pd.DataFrame({"pay": [2, 2.001, 5, 5.001], "cards": 0, "debt": 0.0})
    assert classes(model, rows) == list(map(str, pipeline.predict(rows)))

"""The steps that can be imported load from a skops file without the user's word."""

import numpy as np
import pytest
import skops.io
from sklearn import preprocessing as pp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import GaussianNB

from xlcverify.formats.models.estimators import load_estimator

NUMBERS = np.linspace(1, 2, 20)[:, None]
TEXTS = ["some words", "more of them"] * 10


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (pp.SplineTransformer(), NUMBERS),
        (pp.PowerTransformer(), NUMBERS),
        (pp.QuantileTransformer(n_quantiles=5), NUMBERS),
        (pp.PolynomialFeatures(), NUMBERS),
        (pp.FunctionTransformer(np.log1p), NUMBERS),
        (pp.FunctionTransformer(np.clip, kw_args={"a_min": 0, "a_max": 1.5}), NUMBERS),
        (CalibratedClassifierCV(GaussianNB(), method="isotonic", ensemble=False), NUMBERS),
        (CountVectorizer(stop_words="english"), TEXTS),
        (TfidfVectorizer(norm=None), TEXTS),
    ],
)
def test_no_trust_is_needed(step, rows, tmp_path):
    skops.io.dump(step.fit(rows, [0] * 10 + [1] * 10), tmp_path / "step.skops")
    loaded = load_estimator(tmp_path / "step.skops", allow_pickle=False, trust=())
    answers = [getattr(each, "transform", None) or each.predict_proba for each in (step, loaded)]
    assert (answers[0](rows) != answers[1](rows)).sum() == 0

"""statsmodels' Logit, fitted to arrays, frames and formulas."""

import numpy as np  # noqa: F401 - a formula names it
import pytest
from estimators import GOOD, X, assert_the_estimator_obeys

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")


class Deciding:
    def __init__(self, decide):
        self.predict = decide


def test_statsmodels_with_arrays_frames_and_formulas():
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    frame = X[["income", "age"]]
    for exog in (sm.add_constant(frame), sm.add_constant(frame.to_numpy(), prepend=False), frame):
        results = sm.Logit(GOOD, exog).fit(disp=0)
        found = xv.certify(xv.from_statsmodels(results, threshold=0.3), frame.to_numpy()[:30])
        assert [r.prediction == "1" for r in found] == list(results.predict(exog)[:30] >= 0.3)
    data = X.assign(good=GOOD).rename(columns={"age": "years old"})[lambda d: d.home != "boat"]
    results = smf.logit(
        "good ~ income + Q('years old') + home + C(cards) + phone + debt", data
    ).fit(disp=0)
    model = xv.from_statsmodels(results)
    decide = Deciding(lambda table: (results.predict(table) > 0.5).astype(int))
    assert_the_estimator_obeys(decide, model, data.dropna()[list(model.feature_names)][:10])
    for formula in (
        "good ~ income:cards",
        "good ~ np.log(income)",
        "good ~ home:phone",
        "good ~ C(home, Sum)",
    ):
        with pytest.raises(xv.InputError, match="is not a plain column"):
            xv.from_statsmodels(smf.logit(formula, data).fit(disp=0))
    with pytest.raises(xv.InputError, match="cannot import GLM: it does not give the probability"):
        xv.from_statsmodels(sm.GLM(GOOD, frame, sm.families.Poisson()).fit())

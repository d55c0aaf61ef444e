"""statsmodels' Logit, fitted to arrays, frames and formulas."""

import numpy as np
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, german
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
    for formula, message in (
        ("good ~ income:cards", "term 'income:cards' multiplies 'income' and 'cards'"),
        ("good ~ home:phone", "multiplies 'home' and 'phone'"),
        ("good ~ I(cards / income)", "computes one output from 'income' and 'cards'"),
        ("good ~ I(income - income.mean())", "reads other rows of its batch through mean"),
        ("good ~ np.sin(income)", "column 'income': it uses sin"),
    ):
        with pytest.raises(xv.InputError, match=message):
            xv.from_statsmodels(smf.logit(formula, data).fit(disp=0))
    with pytest.raises(xv.InputError, match="cannot import GLM: it does not give the probability"):
        xv.from_statsmodels(sm.GLM(GOOD, frame, sm.families.Poisson()).fit())


def thousands(values):
    return np.asarray(values) / 1000


def decisions(results):
    return lambda table: (np.asarray(results.predict(table)) > 0.5).astype(int)


@pytest.mark.parametrize(
    ("terms", "kind"),
    [
        ("np.log(pay) + np.sqrt(cards)", "curved"),
        ("pay + I(pay**2) + I(Q('debt')**3)", "curved"),
        ("I(pay < 5) + C(cards > 0)", "binned"),
        ("C(pd.cut(pay, [-np.inf, 3, 6.5, np.inf]))", "binned"),
        ("pay * I(pay > 6) + np.maximum(debt, 0)", "piecewise"),
        ("bs(pay, df=5)", "curved"),
        ("bs(np.log(pay), knots=[1.5], degree=1)", "curved"),
        ("cr(pay, df=4, constraints='center')", "curved"),
        ("center(pay) + I(standardize(pay)**2)", "curved"),
        ("thousands(pay) + I(home == 'own')", "real"),
    ],
)
def test_formulas_that_compute_with_a_column(tmp_path, terms, kind):
    import statsmodels.formula.api as smf

    rows, labels, _ = applicants()
    table = rows.assign(good=(labels == "good").astype(int)).dropna()
    coded = "" if "home" in terms else " + C(home, Sum)"
    results = smf.logit(f"good ~ {terms}{coded}", table).fit(disp=0)
    model = xv.from_statsmodels(results)
    assert model.features[model.feature_names.index("pay")].kind == kind
    assert model.rounding_error < 1e-9
    rows = table[list(model.feature_names)]
    assert_accepted(model, rows, decisions(results), tmp_path, explained=5)


def test_a_row_beyond_a_splines_knots_is_refused_as_patsy_refuses_it():
    import statsmodels.formula.api as smf

    results = smf.logit("good ~ bs(age, df=4)", X.assign(good=GOOD)).fit(disp=0)
    with pytest.raises(xv.InputError, match="80 is above 79"):
        xv.explain(xv.from_statsmodels(results), {"age": 80})


@pytest.mark.long
@pytest.mark.parametrize("link", ["Logit", "Probit", "CLogLog", "LogLog", "Cauchy"])
def test_formulas_and_links_on_german(data, tmp_path, link):
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    rows, labels = german(data)
    formula = (
        "y ~ np.log(credit_amount) + I(credit_amount**2 / 1e8) + bs(duration, df=5)"
        " + age + I(age < 25) + checking_status + savings_status"
    )
    table = rows.assign(y=(labels == labels[0]).astype(int))
    family = sm.families.Binomial(getattr(sm.families.links, link)())
    results = smf.glm(formula, table, family=family).fit()
    model = xv.from_statsmodels(results)
    assert_accepted(model, rows[list(model.feature_names)], decisions(results), tmp_path)


@pytest.mark.parametrize("term", ["C(np.minimum(k, 3))", "C(k // 2)"])
def test_a_count_that_is_coded_after_a_function(term):
    import statsmodels.formula.api as smf

    draw = np.random.default_rng(0)
    rows = pd.DataFrame({"k": draw.integers(0, 6, 300)})
    table = rows.assign(y=(draw.random(300) < rows.k / 5) * 1)
    fit = smf.logit(f"y ~ {term}", table).fit(disp=0)
    results = xv.explain(xv.from_statsmodels(fit), rows[:30])
    assert [int(result.prediction) for result in results] == list(fit.predict(rows[:30]) > 0.5)

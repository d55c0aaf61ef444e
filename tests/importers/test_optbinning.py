"""optbinning's scorecards, and the tables that they write."""

from types import SimpleNamespace

import numpy as np
import pytest
from estimators import GOOD, X, assert_the_estimator_obeys
from sklearn.linear_model import LogisticRegression

import xlcverify as xv
from xlcverify.formats.models.writer import model_document

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("codes", [[-999], {"never": [-999], "new": 0}])
def test_optbinning_with_missing_and_special_bins(codes):
    from optbinning import BinningProcess, Scorecard

    frame = X[["income", "debt", "months", "home"]]
    process = BinningProcess(list(frame), special_codes=codes, max_n_prebins=6)
    card = Scorecard(process, LogisticRegression(), "min_max", {"min": 300, "max": 850})
    card.fit(frame, 1 - GOOD, metric_special="empirical", metric_missing="empirical")
    model = xv.from_scorecard(card, 600, frame)
    assert model_document(xv.from_scorecard(card, 600)) == model_document(model)
    assert -999 in model.features[2].special
    decide = SimpleNamespace(
        predict=lambda table: np.where(card.score(table) >= 600, "approved", "declined")
    )
    assert_the_estimator_obeys(decide, model, frame[:15])


def fitted(columns, kind=None, **settings):
    from optbinning import BinningProcess, Scorecard

    process = BinningProcess(columns, max_n_prebins=4, **settings)
    card = (kind or Scorecard)(process, LogisticRegression(), "min_max", {"min": 300, "max": 850})
    return card.fit(X[columns], 1 - GOOD, metric_special="empirical", metric_missing="empirical")


def assert_same_decisions(model, card):
    expected = np.where(card.score(X) >= 600, "approved", "declined")
    assert [result.prediction for result in xv.explain(model, X, check=False)] == list(expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"binning_transform_params": {"debt": {"metric": "woe"}}}, "sets the metric of 'debt'"),
        ({"binning_transform_params": {"debt": {"metric_missing": 0}}}, r"write 0\.0 in place"),
        ({"binning_transform_params": {"months": {"metric_special": 0}}}, "metric_special of"),
        ({"binning_fit_params": {"home": {"cat_unknown": 0.5}}}, "cat_unknown of 'home'"),
    ],
)
def test_a_score_that_contradicts_the_cards_table_is_refused_with_its_cause(settings, message):
    card = fitted(["debt", "months", "home"], special_codes=[-999], **settings)
    with pytest.raises(xv.InputError, match=message) as caught:
        xv.from_scorecard(card, 600, X)
    assert "score()" in str(caught.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"binning_transform_params": {"debt": {"metric_missing": 0.0, "metric_special": 0.0}}},
        {"special_codes": [-999, "boat", np.nan, np.inf]},
        {"binning_fit_params": {"home": {"cat_cutoff": 0.2}}},
        {"categorical_variables": ["cards", "phone"]},
        {"selection_criteria": {"iv": {"strategy": "highest", "top": 2}}},
    ],
)
def test_optbinning_with_other_settings(settings):
    card = fitted(["debt", "months", "home", "cards", "phone"], **settings)
    assert_same_decisions(xv.from_scorecard(card, 600, X), card)
    assert_same_decisions(xv.from_scorecard(card, 600), card)


def test_optbinning_tables_decide_as_their_card_does(tmp_path):
    card = fitted(["months", "home", "cards", "phone"], categorical_variables=["cards", "phone"])
    card.table().to_csv(tmp_path / "summary.csv")
    card.table("detailed").to_excel(tmp_path / "detailed.xlsx")
    for table in (card.table(), *tmp_path.iterdir()):
        assert_same_decisions(xv.from_scorecard(table, 600, X), card)


def test_any_object_gives_a_model_or_its_true_cause():
    from optbinning import BinningProcess, Scorecard

    class Ours(Scorecard):
        pass

    card = fitted(["income", "home"], Ours)
    assert_same_decisions(xv.from_scorecard(card, 600), card)
    with pytest.raises(xv.InputError, match=r"the cut-off: .* too large"):
        xv.from_scorecard(card, "1e400")
    with pytest.raises(xv.InputError, match="it is not fitted"):
        xv.from_scorecard(Scorecard(BinningProcess(["a"]), LogisticRegression()), 600)
    for stranger in (None, 5, [], Scorecard, type("Scorecard", (), {})(), card.binning_process_):
        with pytest.raises(xv.InputError, match=r"cannot import \w+ as a scorecard"):
            xv.from_scorecard(stranger, 600)

"""``compare`` on attributions over encoded columns, and on LIME's objects."""

import numpy as np
import pandas as pd
import pytest
from documents import WORDS, text_model
from lime.lime_tabular import LimeTabularExplainer
from lime.lime_text import LimeTextExplainer
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import records

import xlcverify as xv

REFERENCE = [{"age": 1, "age_cat": 0.5, "job": 0.25}]
SUMMED = xv.compare(REFERENCE, [{"age": 1, "age_cat": -1, "job": 4}]).to_dict()


@pytest.mark.parametrize(
    "columns",
    [
        ["age", "age_cat_old", "age_cat_young", "job_a_b", "job_nan"],
        ["num__age", "cat__age_cat_old", "cat__age_cat_young", "cat__job_<1", "cat__job_x__y"],
        ["all__num__age", "age_cat=old", "age_cat=young", "job=age", "job=a=b"],
    ],
)
def test_one_hot_columns_are_summed_with_their_signs(columns, tmp_path):
    theirs = pd.DataFrame([[1, 2, -3, 1, 3]], columns=columns)
    assert xv.compare(REFERENCE, theirs).to_dict() == SUMMED
    pd.DataFrame(REFERENCE).to_csv(tmp_path / "ours.csv", index=False)
    theirs.to_csv(tmp_path / "theirs.csv")
    assert records("compare", tmp_path / "ours.csv", tmp_path / "theirs.csv")[-1] == SUMMED


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (
            ["age_1", "age_cat_old", "job"],
            "'age_cat_old' could be a category of any of 'age', 'age_cat'",
        ),
        (["cat__age_cat", "num__age_cat", "job"], "could both be the feature 'age_cat'"),
        (["age", "age_cat", "job", "age_squared"], "no feature 'age_squared'"),
        (["age", "age_cat_old"], "lacks 'job'"),
        (range(5), "name any one-hot columns"),
    ],
)
def test_a_name_that_settles_nothing_is_an_error(columns, cause):
    with pytest.raises(xv.InputError, match=cause):
        xv.compare(REFERENCE, pd.DataFrame([[1] * len(columns)], columns=columns))


def test_a_set_has_a_feature_if_it_has_one_of_its_columns():
    assert xv.compare(REFERENCE, [["age_cat=old", "age_cat=young", "age"]]).hit == 1


@pytest.mark.long
def test_shap_over_a_column_transformers_output():
    import shap

    draw = np.random.default_rng(0)
    X = pd.DataFrame({"age": draw.random(60), "age_cat": draw.choice(["old", "young"], 60)})
    steps = ColumnTransformer(
        [("num", StandardScaler(), ["age"]), ("cat", OneHotEncoder(), ["age_cat"])]
    )
    encoded = pd.DataFrame(steps.fit_transform(X), columns=steps.get_feature_names_out())
    fitted = LogisticRegression().fit(encoded, X.age + (X.age_cat == "old") > 0.8)
    values = shap.LinearExplainer(fitted, encoded)(encoded[:5])
    by_hand = pd.DataFrame(
        {"age": values.values[:, 0], "age_cat": values.values[:, 1:].sum(axis=1)}
    )
    assert xv.compare(by_hand, values).error == pytest.approx(0)


def explained(classes, explainer, **options):
    draw = np.random.default_rng(0)
    X = np.column_stack([draw.random((90, 2)), draw.integers(0, 2, 90)])
    fitted = LogisticRegression(C=100).fit(
        X, np.minimum(X[:, 0] * classes, classes - 1).astype(int)
    )
    lime = LimeTabularExplainer(X, categorical_features=[2], random_state=0, **explainer)
    return lime.explain_instance(
        np.array([0.99, 0.5, 1]), fitted.predict_proba, num_samples=200, **options
    )


@pytest.mark.parametrize(
    "explainer",
    [{}, {"feature_names": ["age", "age_cat", "job"], "categorical_names": {2: ["a", "b=c"]}}],
)
def test_lime_gives_0_to_what_it_leaves_out(explainer):
    explanation = explained(2, explainer, num_features=2)
    weights = dict(explanation.as_map()[1])
    by_hand = xv.compare(REFERENCE, [[weights.get(place, 0) for place in range(3)]]).to_dict()
    assert xv.compare(REFERENCE, [explanation]).to_dict() == by_hand
    assert xv.compare(REFERENCE, explanation).to_dict() == by_hand


def test_lime_must_have_explained_the_predicted_one_of_several_classes():
    with pytest.raises(xv.InputError, match="top_labels=1"):
        xv.compare(REFERENCE, explained(3, {}))
    explanation = explained(3, {}, labels=(0, 1, 2))
    by_hand = [[dict(explanation.as_map()[2])[place] for place in range(3)]]
    assert xv.compare(by_hand, explanation).error == 0


def test_limes_words_are_matched_to_terms():
    def chances(texts):
        return np.array([[0.1, 0.9] if "FREE" in text else [0.9, 0.1] for text in texts])

    explanation = LimeTextExplainer(random_state=0).explain_instance(
        "FREE now", chances, num_samples=50
    )
    reference = xv.ffa(text_model(WORDS), {"text": "FREE now"})
    by_hand = [{word.lower(): weight for word, weight in explanation.as_list()}]
    assert xv.compare(reference, explanation).to_dict() == xv.compare(reference, by_hand).to_dict()


def test_a_column_made_from_a_longer_name_is_not_summed_into_a_shorter_one():
    reference, theirs = [{"loan": 1, "loan_amount": 1}], {"loan_car": 2, "loan_amount": 1}
    with pytest.raises(xv.InputError, match="any of 'loan', 'loan_amount'"):
        xv.compare(reference, [theirs | {"loan_amount_log": 1}])
    assert xv.compare(reference, [theirs | {"num__missingindicator_loan_amount": 1}]).error == 0

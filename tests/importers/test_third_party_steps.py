"""Steps from category_encoders, feature_engine and optbinning, read from their fitted attributes."""

import warnings

import category_encoders as ce
import joblib
import numpy as np
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, classes, german
from feature_engine import discretisation, encoding, imputation, outliers, selection, transformation
from feature_engine.scaling import MeanNormalizationScaler
from feature_engine.wrappers import SklearnTransformerWrapper
from optbinning import BinningProcess
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import cli
from xgboost import XGBClassifier

import xlcverify as xv
from xlcverify.importers.third_party.category_encoders import ENCODERS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

ROWS, LABELS, GRADES = applicants()
ROWS.loc[:2, "home"] = ["van", "van", "hut"]
TARGET = (LABELS == "good").astype(int)


def fitted(*steps, rows=ROWS, target=TARGET, head=None):
    return make_pipeline(*steps, head or LogisticRegression(max_iter=2000)).fit(rows, target)


def imported(pipeline, rows=ROWS, **options):
    with warnings.catch_warnings(action="error", category=xv.support.errors.ImportNotice):
        return xv.from_sklearn(pipeline, rows, **options)


def filling():
    return imputation.MeanMedianImputer(variables=["debt"])


def coding():
    return encoding.CountFrequencyEncoder("frequency", unseen="encode")


@pytest.mark.parametrize("name", sorted(ENCODERS))
def test_each_encoder_of_category_encoders_with_unseen_and_missing_values(name):
    rows = ROWS.assign(home=ROWS.home.mask(ROWS.index % 9 == 8))
    pipeline = fitted(filling(), getattr(ce, name)(cols=["home", "cards"]), rows=rows)
    model = imported(pipeline, rows)
    later = pd.concat([rows, rows[:40].assign(home="tent"), rows[:40].assign(cards=7)])
    assert classes(model, later) == [str(label) for label in pipeline.predict(later)]
    assert [feature.kind for feature in model.features][2:] == ["categorical"] * 2


NUMBERS = ["pay", "debt"]
ENGINEERED = {
    "woe": lambda: [encoding.RareLabelEncoder(0.35, 2), encoding.WoEEncoder()],
    "one-hot": lambda: [encoding.OneHotEncoder(top_categories=2)],
    "mean": lambda: [encoding.MeanEncoder(unseen="encode"), MeanNormalizationScaler()],
    "ordinal": lambda: [encoding.OrdinalEncoder(), selection.DropFeatures(["cards"])],
    "tree": lambda: [
        encoding.DecisionTreeEncoder(regression=False, scoring="roc_auc"),
        discretisation.DecisionTreeDiscretiser(NUMBERS, regression=False, scoring="roc_auc"),
    ],
    "winsor": lambda: [coding(), outliers.Winsorizer("iqr", "both", 0.5, True, NUMBERS)],
    "capped-log": lambda: [
        coding(),
        outliers.ArbitraryOutlierCapper({"pay": 9}),
        transformation.LogTransformer(["pay"], base="10"),
        transformation.LogCpTransformer(["debt"]),
    ],
    "binned-woe": lambda: [
        coding(),
        discretisation.EqualFrequencyDiscretiser(NUMBERS, 3, return_object=True),
        ce.WOEEncoder(cols=NUMBERS),
    ],
    "closed-bins": lambda: [coding(), discretisation.ArbitraryDiscretiser({"pay": [0, 4, 8, 99]})],
    "powers": lambda: [
        coding(),
        transformation.BoxCoxTransformer(["pay"]),
        transformation.YeoJohnsonTransformer(["debt"]),
        transformation.PowerTransformer(["cards"]),
    ],
    "wrapped": lambda: [
        coding(),
        transformation.ReciprocalTransformer(["pay"]),
        transformation.ArcSinhTransformer(["debt"], loc=0.2, scale=2),
        SklearnTransformerWrapper(StandardScaler(), NUMBERS),
    ],
}


@pytest.mark.long
@pytest.mark.parametrize("name", ENGINEERED)
def test_feature_engine(name, tmp_path):
    pipeline = fitted(imputation.AddMissingIndicator(), filling(), *ENGINEERED[name]())
    assert_accepted(imported(pipeline), ROWS, pipeline.predict, tmp_path / "bundle", 8)


def test_a_winsoriser_stays_flat_beyond_the_data():
    pipeline = fitted(filling(), coding(), outliers.Winsorizer("iqr", fold=0.5, variables=["pay"]))
    far = ROWS.assign(pay=1e6, debt=ROWS.debt + 2)
    assert classes(imported(pipeline), far) == [str(label) for label in pipeline.predict(far)]


def binning(rows=ROWS, **options):
    text = list(rows.select_dtypes(exclude="number"))
    return BinningProcess(list(rows), categorical_variables=text, **options)


def test_a_binning_process_with_codes_and_a_selection(tmp_path):
    rows = ROWS.assign(pay=ROWS.pay.mask(ROWS.index % 11 == 0, -9))
    own = {"pay": {"metric_special": "empirical"}, "debt": {"metric_missing": "empirical"}}
    criteria = {"iv": {"strategy": "highest", "top": 3}}
    step = binning(special_codes=[-9], binning_transform_params=own, selection_criteria=criteria)
    pipeline = fitted(step, rows=rows)
    model = imported(pipeline, rows[rows.columns[::-1]])
    assert list(model.features[0].special) == [-9]
    assert model.unused == {"cards"}
    assert_accepted(model, rows, pipeline.predict, tmp_path / "bundle", 8)


@pytest.mark.parametrize("head", [LogisticRegression(), XGBClassifier(n_estimators=4, max_depth=2)])
def test_several_classes_and_trees(head, tmp_path):
    steps = make_column_transformer(
        (ce.OneHotEncoder(), ["home"]),
        (make_pipeline(filling(), outliers.Winsorizer(tail="both", fold=1.5)), NUMBERS),
    )
    pipeline = fitted(steps, target=pd.factorize(GRADES)[0], head=head)
    assert_accepted(imported(pipeline), ROWS, pipeline.predict, tmp_path / "bundle", 4)


def test_from_the_command_line(tmp_path):
    rows = ROWS.assign(cards=ROWS.cards.map("0{}".format))
    pipeline = fitted(filling(), ce.WOEEncoder(), rows=rows)
    joblib.dump(pipeline, tmp_path / "model.joblib")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    data = "--data", tmp_path / "rows.csv", "--allow-pickle", "-o", tmp_path / "model.json"
    assert cli("import", tmp_path / "model.joblib", *data).exit_code == 0
    found = classes(xv.load_model(tmp_path / "model.json"), tmp_path / "rows.csv")
    assert found == [str(label) for label in pipeline.predict(rows)]


def test_a_random_imputer_is_refused():
    pipeline = fitted(imputation.RandomSampleImputer(), coding())
    with pytest.raises(xv.InputError, match="a random value"):
        xv.from_sklearn(pipeline, ROWS)


def lenders_steps(rows):
    numbers = list(rows.select_dtypes("number"))
    spread = [name for name in numbers if rows[name].nunique() > 10]
    return {
        "category_encoders": [ce.WOEEncoder(), StandardScaler()],
        "feature_engine": [
            encoding.RareLabelEncoder(0.05, 3),
            encoding.WoEEncoder(fill_value=1e-3),
            outliers.Winsorizer("iqr", "both", 1.5, variables=spread),
            StandardScaler(),
        ],
        "optbinning": [binning(rows)],
    }


@pytest.mark.long
@pytest.mark.parametrize("library", ["category_encoders", "feature_engine", "optbinning"])
def test_on_german(library, data, tmp_path):
    rows, labels = german(data)
    target = np.unique(labels, return_inverse=True)[1]
    pipeline = fitted(*lenders_steps(rows)[library], rows=rows, target=target)
    with pytest.warns(xv.support.errors.ImportNotice) as caught:
        model = xv.from_sklearn(pipeline, rows)
    notices = [str(own.message) for own in caught if own.category is xv.support.errors.ImportNotice]
    assert all("age determines age_cat" in notice for notice in notices)
    assert_accepted(model, rows, pipeline.predict, tmp_path / "bundle")

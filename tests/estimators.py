"""A table of loans, estimators to fit to it, and a check that one obeys its explanations."""

import random

import numpy as np
import pandas as pd
from sklearn import linear_model as lm
from sklearn import naive_bayes as nb
from sklearn import preprocessing as pp
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC, LinearSVC

import xlcverify as xv
from xlcverify.importers import probes


def loans(rows=300):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "income": draw.lognormal(10, 0.5, rows).round(2),
            "age": draw.integers(18, 80, rows),
            "debt": np.where(draw.random(rows) < 0.1, np.nan, draw.random(rows)),
            "months": np.where(draw.random(rows) < 0.1, -999, draw.integers(0, 60, rows)),
            "home": draw.choice(["own", "rent", "None", "boat"], rows, p=[0.5, 0.4, 0.09, 0.01]),
            "cards": draw.integers(0, 4, rows),
            "phone": draw.random(rows) < 0.5,
            "note": [f"n{i}" for i in range(rows)],
        }
    )
    lead = (
        frame.income / 12000
        + frame.age / 30
        - 2 * frame.debt.fillna(1)
        + (frame.home == "own")
        + frame.phone
    )
    return frame, np.where(lead + draw.normal(0, 0.5, rows) > 3.6, "good", "bad")


X, Y = loans()
GOOD = (Y == "good").astype(int)
CODED = ["home", "cards"]


def columns(*parts, **options):
    return make_column_transformer(*parts, **options)


STEPS = {
    "one-hot and scaled": lambda: columns(
        (pp.OneHotEncoder(drop="first", handle_unknown="ignore"), CODED),
        (pp.StandardScaler(), ["income", "age"]),
        (make_pipeline(SimpleImputer(add_indicator=True), pp.RobustScaler()), ["debt"]),
        ("passthrough", ["phone"]),
    ),
    "infrequent, binned and clipped": lambda: columns(
        (pp.OneHotEncoder(min_frequency=20, handle_unknown="infrequent_if_exist"), CODED),
        (make_pipeline(pp.StandardScaler(), pp.KBinsDiscretizer(4)), ["income"]),
        (pp.MinMaxScaler(clip=True), ["age"]),
        (
            make_pipeline(
                SimpleImputer(missing_values=-999, add_indicator=True), pp.MaxAbsScaler(clip=True)
            ),
            ["months"],
        ),
    ),
    "nested, repeated and weighted": lambda: make_pipeline(
        ColumnTransformer(
            [
                (
                    "inner",
                    columns((pp.TargetEncoder(), ["home"]), (pp.OrdinalEncoder(), ["cards"])),
                    CODED,
                ),
                (
                    "both",
                    make_union(pp.StandardScaler(with_mean=False), pp.KBinsDiscretizer(3)),
                    ["income"],
                ),
                ("gone", "drop", ["note", "debt", "months"]),
                ("old", pp.Binarizer(threshold=50), ["age"]),
            ],
            remainder=pp.MinMaxScaler(),
            transformer_weights={"both": -0.5, "remainder": 2},
        ),
        VarianceThreshold(),
        SelectKBest(k=6),
    ),
}
COUNTS = {
    "codes": lambda: columns(
        (pp.OrdinalEncoder(), ["home", "phone"]),
        (pp.KBinsDiscretizer(4, encode="ordinal"), make_column_selector("income|age")),
        ("passthrough", ["cards"]),
    )
}
LINEAR = {
    "logistic": lm.LogisticRegression,
    "logistic cv": lambda: lm.LogisticRegressionCV(Cs=2, cv=2),
    "linear svc": LinearSVC,
    "svc": lambda: SVC(kernel="linear"),
    "sgd": lambda: lm.SGDClassifier(random_state=0),
    "ridge": lambda: lm.RidgeClassifier(fit_intercept=False),
    "ridge cv": lm.RidgeClassifierCV,
    "perceptron": lm.Perceptron,
    "lda": LinearDiscriminantAnalysis,
    "search": lambda: GridSearchCV(lm.LogisticRegression(), {"C": [0.1, 1]}, cv=2),
    "fixed": lambda: FixedThresholdClassifier(
        lm.LogisticRegression(), threshold=0.3, pos_label="bad"
    ),
    "fixed score": lambda: FixedThresholdClassifier(LinearSVC(), threshold=0.2, pos_label="bad"),
    "huber": lambda: FixedThresholdClassifier(
        lm.SGDClassifier("modified_huber", random_state=0), threshold=0.8
    ),
    "tuned": lambda: TunedThresholdClassifierCV(lm.LogisticRegression(), cv=2, thresholds=20),
    "bernoulli": lambda: nb.BernoulliNB(binarize=0.3),
}
BAYES = {
    "categorical": nb.CategoricalNB,
    "multinomial": nb.MultinomialNB,
    "complement": nb.ComplementNB,
    "normed complement": lambda: nb.ComplementNB(norm=True),
}


def as_value(feature, cell):
    if cell is None:
        return np.nan
    if feature.kind != "categorical":
        return float(cell)
    if cell in feature.weights:
        return probes.original_values(feature, np.zeros(1))[cell]
    return 77 if feature.types else "never seen"


def anywhere(model, feature, own, draw):
    if feature.kind == "categorical" and feature.is_constant:
        return own
    values = probes.probe_values(model, feature, np.zeros(1))
    if feature.kind in ("real", "piecewise"):
        ends = feature.pieces[0].interval.lower, feature.pieces[-1].interval.upper
        values.append(draw.uniform(*map(float, ends)))
    return draw.choice(values)


def assert_the_estimator_obeys(estimator, model, frame):
    draw, points, expected = random.Random(0), [], []
    features = dict(zip(model.feature_names, model.features, strict=True))
    results = xv.certify(model, frame)
    assert results.certified
    for row, result in zip(frame.to_dict("records"), results, strict=True):
        if any("rounding error" in warning for warning in result.warnings):
            continue
        for axp in result.axps[:40]:
            for _ in range(8):
                points.append(
                    {
                        n: row[n] if n in axp else anywhere(model, f, row[n], draw)
                        for n, f in features.items()
                    }
                )
                expected.append((result.prediction, True))
        for cxp in result.cxps[:40]:
            points.append(
                row | {name: as_value(features[name], result.changes[name]) for name in cxp}
            )
            expected.append((result.prediction, False))
    predictions = estimator.predict(pd.DataFrame(points)[frame.columns])
    assert len(points) > len(frame)
    assert [
        (label, str(found) == label)
        for found, (label, _) in zip(predictions, expected, strict=True)
    ] == expected

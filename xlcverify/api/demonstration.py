"""A first run that needs no files and no network."""

from typing import Any

from xlcverify.api.certification import plan_certify
from xlcverify.api.importing import from_sklearn
from xlcverify.formats.files import StrPath
from xlcverify.model.classifier import Model
from xlcverify.results.certificate import Certificate
from xlcverify.results.collection import Results
from xlcverify.running.pipeline import Run

INTRODUCTION = (
    "A scaler and a logistic regression, fitted on ten measurements from the Wisconsin breast\n"
    "cancer data that scikit-learn ships. Three rows that it has not seen:"
)


def demo_model() -> tuple[Model, list[dict[str, Any]]]:
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    data = load_breast_cancer()
    names = [str(name) for name in data.feature_names[:10]]
    labels = data.target_names[data.target]
    train, test, answers, _ = train_test_split(data.data[:, :10], labels, random_state=0)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(train, answers)
    rows = [dict(zip(names, row, strict=True)) for row in test[[0, 1, 15]].tolist()]
    return from_sklearn(pipeline, train, feature_names=names), rows


def plan_demo(output: StrPath | None) -> Run[Certificate]:
    return plan_certify(*demo_model(), output=output)


def demo(*, output: StrPath | None = None) -> Results[Certificate]:
    """Fit a model on data that scikit-learn ships, and certify three of its decisions.

    ``output`` is a folder to write their bundle to.
    """
    return plan_demo(output).table()

"""A lender that needs no files and no network: synthetic applications, and a pipeline fitted on them."""

from collections.abc import Mapping
from typing import Any

from xlcverify.api.importing import from_sklearn

APPLICATIONS = 4000
_NUMBERS = ["income", "debt", "years_employed", "age"]
_CATEGORIES = ["arrears", "housing"]
_APPLICANTS = [
    (16000, 18000, 15, 43, "many", "rent"),
    (88000, 4000, 12, 45, "none", "rent"),
    (41000, 16000, 3, 29, "some", "rent"),
]


def _history() -> tuple[Any, Any]:
    """Past applications, and what was decided on them."""
    import numpy as np
    import pandas as pd

    draw, count = np.random.RandomState(0), APPLICATIONS  # Its numbers are the same in every NumPy.
    rows = pd.DataFrame(
        {
            "income": 1000 * draw.randint(15, 101, count),
            "debt": 1000 * draw.randint(0, 31, count),
            "years_employed": draw.randint(0, 21, count),
            "age": draw.randint(18, 76, count),
            "arrears": draw.choice(["none", "some", "many"], count),
            "housing": draw.choice(["own", "rent"], count),
        }
    )
    odds = rows.income / 18000 - rows.debt / 12000 + rows.years_employed / 12 + rows.age / 60
    odds += (rows.housing == "own") - rows.arrears.map({"none": 0, "some": 1.5, "many": 4})
    return rows, np.where(odds - 1.8 + draw.logistic(size=count) > 0, "granted", "declined")


class Lender:
    """``applicants`` are three rows that the ``pipeline`` was not fitted on."""

    def __init__(self) -> None:
        import pandas as pd
        from sklearn.compose import make_column_transformer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        self._history, decisions = _history()
        steps = make_column_transformer(
            (StandardScaler(), _NUMBERS), (OneHotEncoder(), _CATEGORIES)
        )
        self.pipeline = make_pipeline(steps, LogisticRegression()).fit(self._history, decisions)
        self.model = from_sklearn(self.pipeline, self._history)
        self.applicants = pd.DataFrame(_APPLICANTS, columns=self._history.columns)

    def decision_on(self, row: Mapping[str, object]) -> str:
        """The pipeline's own. The cells may be text."""
        import pandas as pd

        return str(self.pipeline.predict(pd.DataFrame([row]).astype(self._history.dtypes))[0])

    def strongest_by_shap(self, row: Mapping[str, object], count: int) -> list[str]:
        """A column's SHAP value in a linear model is its term less that term's mean."""
        scores = self.pipeline.decision_function
        towards = 1 if self.decision_on(row) == self.pipeline.classes_[1] else -1
        shifts = {
            name: towards
            * (scores(self._history.assign(**{name: cell})) - scores(self._history)).mean()
            for name, cell in row.items()
        }
        return sorted(shifts, key=shifts.__getitem__, reverse=True)[:count]

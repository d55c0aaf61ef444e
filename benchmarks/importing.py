"""Importing a wide sparse model, and explaining its rows."""

import numpy as np
from common import Setup, main, table, timed
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB

import xlcverify as xv


def words(setup: Setup) -> None:
    """a BernoulliNB over 20,000 words, fitted on 2,000 random documents of about 100 words"""
    documents = sparse.random(2000, 20_000, 0.005, format="csr", random_state=0).ceil()
    estimator, models = BernoulliNB().fit(documents, np.arange(2000) % 2), []
    lines = [
        [
            "import, with its check",
            timed(lambda: models.append(xv.from_sklearn(estimator, documents))),
        ]
    ]
    for title, row, check in (
        ("first row, unchecked", 0, False),
        ("a later row, unchecked", 1, False),
        ("first row that Z3 confirms", 2, True),
    ):
        found: list[xv.Explanation] = []
        seconds = timed(
            lambda r=row, c=check, f=found: f.extend(xv.explain(models[0], documents[r], check=c))
        )
        lines.append(
            [f"a smallest AXp: {title}" + (f" ({found[0].verdict})" if check else ""), seconds]
        )
    table(["", "seconds"], lines)


if __name__ == "__main__":
    main(words)

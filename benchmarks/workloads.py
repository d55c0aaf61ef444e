"""What importing.py times. Each workload prints its steps' processor seconds as JSON.

But for ``text``, they use only what every release has, so they also run against an earlier checkout.
"""

import gc
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler

import xlcverify as xv

_LABELS = np.arange(2000) % 2
_seconds: dict[str, float] = {}


@contextmanager
def _step(title: str) -> Iterator[None]:
    gc.collect()  # Or one step would pay for the garbage of those before it.
    start = time.process_time()
    yield
    _seconds[title] = time.process_time() - start


def _require_certified(results: Any) -> None:
    if not results.certified:
        raise SystemExit(f"a result is not certified:\n{results}")


def _counts() -> Any:
    return sparse.random(2000, 20_000, 0.005, format="csr", random_state=0).ceil()


def _import_and_explain(estimator: Any, documents: Any, **options: Any) -> xv.Model:
    with _step("import, with its check"):
        model = xv.from_sklearn(estimator, documents, **options)
    with _step("a certified smallest AXp of the first document"):
        _require_certified(xv.explain(model, documents[:1], timeout=600))
    _seconds["both"] = sum(_seconds.values())
    with _step("the same of the second"):
        _require_certified(xv.explain(model, documents[1:2], timeout=600))
    return model


def matrix() -> None:
    counts = _counts()
    _import_and_explain(BernoulliNB().fit(counts, _LABELS), counts)


def text(domain: str, longest: str) -> None:
    documents = [" ".join(f"w{word}" for word in row.indices) for row in _counts()]
    vectoriser = CountVectorizer(ngram_range=(1, int(longest)))
    estimator = make_pipeline(vectoriser, BernoulliNB()).fit(documents, _LABELS)
    model = _import_and_explain(estimator, documents, text_domain=domain)
    with _step("certified reasons of the third, without precision"):
        _require_certified(xv.reasons(model, documents[2:3], precision=False, timeout=600))


def _loans() -> tuple[xv.Model, Any]:
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(draw.normal(size=(1000, 8)).round(3), columns=list("abcdefgh"))
    frame["home"] = draw.choice(["own", "rent", "other"], 1000)
    columns = make_column_transformer(
        (StandardScaler(), list("abcd")),
        (KBinsDiscretizer(strategy="uniform"), list("efgh")),
        (OneHotEncoder(), ["home"]),
    )
    labels = frame[list("abcdefgh")].sum(axis=1) + draw.normal(size=1000) > 0
    estimator = make_pipeline(columns, LogisticRegression()).fit(frame, labels)
    return xv.from_sklearn(estimator, frame), frame


def rows(data: str) -> None:
    model, frame = _loans()
    _require_certified(xv.certify(model, frame[:1]))  # The solvers are loaded.
    with _step("9 columns: 1,000 AXps, unchecked"):
        xv.explain(model, frame, check=False)
    with _step("9 columns: 200 AXps"):
        _require_certified(xv.explain(model, frame[:200]))
    with _step("9 columns: 100 rows' reasons, without precision"):
        _require_certified(xv.reasons(model, frame[200:300], precision=False))
    with _step("9 columns: 100 certificates"):
        _require_certified(xv.certify(model, frame[300:400]))
    mnist = xv.load_model(Path(data, "mnist", "model.json"))
    with _step("mnist, 784 features: 15 AXps"):
        _require_certified(xv.explain(mnist, Path(data, "mnist", "rows.csv")))


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    workloads: dict[str, Any] = {"matrix": matrix, "text": text, "rows": rows}
    workloads[name](*arguments)
    print(json.dumps(_seconds))

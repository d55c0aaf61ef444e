"""Importing a pipeline that takes documents, from files."""

import pandas as pd
import pytest
from documents import messages
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from skops.io import dump
from support import cli, records, refusal

DOCUMENTS, LABELS = messages(60)
FRAME = pd.DataFrame({"label": LABELS, "body": DOCUMENTS, "links": [n % 4 for n in range(60)]})
WRITERS = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}


def import_arguments(folder, estimator, suffix="csv"):
    dump(estimator, folder / "fitted.skops")
    data = folder / f"data.{suffix}"
    getattr(FRAME, WRITERS[suffix])(data, index=False)
    return ["import", folder / "fitted.skops", "--data", data, "-o", folder / "model.json"]


def predictions(folder, suffix="csv"):
    found = records("explain", folder / "model.json", folder / f"data.{suffix}", "--rows", "1-8")
    return [record["prediction"] for record in found], {record["text_domain"] for record in found}


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_column_is_named(suffix, tmp_path):
    estimator = make_pipeline(CountVectorizer(), MultinomialNB()).fit(DOCUMENTS, LABELS)
    arguments = import_arguments(tmp_path, estimator, suffix)
    assert "missing column 'text'" in refusal(*arguments)
    assert cli(*arguments, "--text-column", "body", "--text-domain", "counts").exit_code == 0
    assert predictions(tmp_path, suffix) == (list(estimator.predict(DOCUMENTS[:8])), {"any counts"})


@pytest.mark.parametrize("others", [[], [("passthrough", ["links"])]])
def test_a_column_transformer_names_it_itself(others, tmp_path):
    columns = make_column_transformer((CountVectorizer(), "body"), *others)
    estimator = make_pipeline(columns, MultinomialNB()).fit(FRAME, LABELS)
    assert cli(*import_arguments(tmp_path, estimator)).exit_code == 0
    assert predictions(tmp_path) == (list(estimator.predict(FRAME[:8])), {"deletions"})


def test_the_flags_are_only_for_text(tmp_path):
    estimator = MultinomialNB().fit(FRAME[["links"]], LABELS)
    arguments = import_arguments(tmp_path, estimator)
    assert "takes documents" in refusal(*arguments, "--text-domain", "counts")

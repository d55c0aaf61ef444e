"""For every type of column and every container, a row gets the estimator's own class or is refused."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")

DAYS = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-03-04", "2021-05-06"])
CATEGORIES = {
    # The first three values are fitted. The rest are unseen, and often nearly one of those.
    "text": pd.Series(["own", "rent", "1", "Own", " rent", "1.0", "boat"]),
    "text with NaN": pd.Series(["own", "rent", np.nan, "boat", "NA", "", " "]),
    "text with None": pd.Series(["own", "rent", None, np.nan, pd.NA, "boat"], dtype=object),
    "declared text": pd.Series(["own", "rent", np.nan, "boat"], dtype="category"),
    "integers": pd.Series([0, 1, 1000, 7]),
    "small integers": pd.Series([0, 1, 100, 7], dtype="int8"),
    "integers with NA": pd.Series([0, 1, None, 7], dtype="Int64"),
    "floats": pd.Series([0.7, 1.0, np.nan, 0.1, 1e-5]),
    "float32": pd.Series([0.7, 1.0, 0.1, 0.3], dtype="float32"),
    "truth values": pd.Series([True, False, False, True]),
    "decimals": pd.Series([decimal.Decimal(text) for text in ("0.1", "2.50", "3", "4.2")]),
    "dates": pd.Series(DAYS.date),
    "days in ns": pd.Series(DAYS.astype("datetime64[ns]")),
    "days in s": pd.Series(DAYS.astype("datetime64[s]")),
    "days with NaT": pd.Series([DAYS[0], DAYS[1], pd.NaT, DAYS[3]]),
    "times": pd.Series(DAYS + pd.Timedelta(hours=9, seconds=1)),
    "zoned times": pd.Series(DAYS.tz_localize("Europe/Paris")),
    "durations": pd.Series(pd.to_timedelta([1, 24, 50, 48], "h")),
    "intervals": pd.Series(pd.cut([5, 40, 70, 150], [0, 30, 50, 100, 200])),
    "intervals with NaN": pd.Series(pd.cut([5, 40, -1, 150], [0, 30, 50, 100, 200])),
    "periods": pd.Series(pd.period_range("2020-01", periods=4, freq="M")),
    "clock times": pd.Series([datetime.time(hour) for hour in (1, 2, 3, 4)]),
}
NUMBERS = {
    "float64": "float64",
    "float32": "float32",
    "int64": "int64",
    "nullable": "Float64",
    "arrow float32": "float[pyarrow]",
}


def narrowed(frame, dtype):
    floats = [name for name in frame if pd.api.types.is_float_dtype(frame[name])]
    return frame.astype(dict.fromkeys(floats, dtype))


def with_stored_zeros(frame):
    cells = frame.to_numpy(float)
    places = np.indices(cells.shape).reshape(2, -1)
    return sparse.csr_matrix((cells.ravel(), tuple(places)), cells.shape)


FRAMES = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "pyarrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object),
    "declared": lambda frame: frame.astype("category"),
    "text": lambda frame: frame.astype(str),
    "float32": lambda frame: narrowed(frame, "float32"),
    "float16": lambda frame: narrowed(frame, "float16"),
    "float64": lambda frame: narrowed(frame, "float64"),
    "polars": pl.from_pandas,
    "arrow table": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
    "numpy": lambda frame: frame.to_numpy(),
    "sparse": lambda frame: sparse.csr_matrix(frame.to_numpy(float)),
    "sparse with zeros": with_stored_zeros,
    "sparse columns": lambda frame: frame.astype(float).astype(pd.SparseDtype(float, 0)),
    "masked": lambda frame: np.ma.masked_equal(frame.to_numpy(float), 0),
}
FILES = {
    "rows.csv": lambda frame, path: frame.to_csv(path, index=False),
    "rows.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "rows.parquet": lambda frame, path: frame.to_parquet(path),
}


def attempt(action, *arguments):
    """None where pandas, Polars or the estimator cannot do it."""
    try:
        return action(*arguments)
    except (TypeError, ValueError, NotImplementedError, AttributeError, pa.ArrowException):
        return None


def classes_read(model, rows):
    """None for a row that is refused."""
    return [getattr(r, "prediction", None) for r in xv.explain(model, rows, check=False)]


def assert_same_or_refused(found, own, where):
    wrong = [i for i, (a, b) in enumerate(zip(found, own, strict=True)) if a not in (None, str(b))]
    assert not wrong, f"{where}: rows {wrong} get another class than the estimator gives"


def assert_every_container_agrees(estimator, model, frame, folder, in_files, load=FRAMES["pandas"]):
    """``in_files`` are the rows that a text file can hold without making them other rows.

    ``load`` gives a file's rows in the form that the estimator is used to.
    """
    xv.save_model(model, folder / "model.json")
    model = xv.load_model(folder / "model.json")
    for name, convert in FRAMES.items():
        rows = attempt(convert, frame)
        own = None if rows is None else attempt(estimator.predict, rows)
        if own is not None:
            assert_same_or_refused(classes_read(model, rows), own, name)
    kept = frame[in_files]
    own = estimator.predict(load(kept))
    for name, write in FILES.items():
        if attempt(lambda write=write, name=name: write(kept, folder / name) or True):
            assert_same_or_refused(classes_read(model, folder / name), own, name)


def one_hot():
    return pp.OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def trees():
    return XGBClassifier(n_estimators=6, max_depth=3, n_jobs=1, min_child_weight=0)


ENCODERS = {
    "one-hot": lambda: (one_hot(), LogisticRegression(C=100)),
    "imputed": lambda: (
        make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot()),
        LogisticRegression(C=100),
    ),
    "trees": lambda: (one_hot(), trees()),
}
IMPUTABLE = ("text with NaN", "text with None", "declared text", "integers with NA", "floats")


def category_rows(values):
    """Each value beside each level of a number, so that any change of weight changes some class."""
    levels = np.linspace(-4, 4, 9)
    chosen = values.iloc[np.repeat(np.arange(len(values)), len(levels))].reset_index(drop=True)
    return pd.DataFrame({"c": chosen, "x": np.tile(levels, len(values))})


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "encoder"),
    [(k, e) for k in CATEGORIES for e in ENCODERS if e != "imputed" or k in IMPUTABLE],
)
@pytest.mark.parametrize("source", ["pandas", pytest.param("polars", marks=pytest.mark.long)])
def test_categories(kind, encoder, source, tmp_path):
    values = CATEGORIES[kind]
    train, rows = category_rows(values[:3]), category_rows(values)
    labels = (train.x + np.repeat([-3.5, 3.5, 1.5], 9) > 0).astype(int)
    step, head = ENCODERS[encoder]()
    estimator = make_pipeline(make_column_transformer((step, ["c"]), remainder="passthrough"), head)
    fitted_on = train if source == "pandas" else attempt(pl.from_pandas, train)
    if source == "polars" and kind.startswith(("intervals", "periods")):
        fitted_on = train.astype({"c": "category"})  # Polars has no such type.
    estimator.fit(fitted_on, labels)
    if (source, kind) == ("polars", "zoned times"):  # Polars hands them over without their zone.
        with pytest.raises(xv.InputError, match="has a time zone"):
            xv.from_sklearn(estimator, fitted_on)
        return
    model = xv.from_sklearn(estimator, fitted_on)
    assert classes_read(model, fitted_on) == [str(label) for label in estimator.predict(fitted_on)]
    if attempt(estimator.predict, rows) is None:
        rows = train
    nulls = rows.c.isna()
    own_null = (
        rows.c.map(lambda cell: cell is None).astype(bool) if kind == "text with None" else nulls
    )
    in_files = ~rows.c.astype(object).isin(["", " ", "1.0"]) & (~nulls | own_null)
    load = FRAMES["polars" if isinstance(fitted_on, pl.DataFrame) else "pandas"]
    assert_every_container_agrees(estimator, model, rows, tmp_path, in_files, load)


NUMERIC_STEPS = {
    "scaled": lambda: (SimpleImputer(), pp.StandardScaler(), LogisticRegression()),
    "scaled bins": lambda: (
        SimpleImputer(),
        pp.StandardScaler(),
        pp.KBinsDiscretizer(5, quantile_method="inverted_cdf"),
        LogisticRegression(C=100),
    ),
    "threshold": lambda: (SimpleImputer(), pp.Binarizer(threshold=0.7), LogisticRegression(C=100)),
    "trees": lambda: (trees(),),
    "scaled trees": lambda: (pp.StandardScaler(), trees()),
    "trees that stay sparse": lambda: (pp.MaxAbsScaler(), trees()),
    "imputed trees": lambda: (SimpleImputer(), trees()),
}


def number_rows(dtype):
    draw = np.random.default_rng(0)
    counts = draw.integers(0, 12, (60, 2))
    labels = ((counts[:, 0] % 7 == 0) | (counts[:, 1] > 7)).astype(int)
    if dtype == "int64":
        return pd.DataFrame(counts, columns=["a", "b"]), labels
    tenths = np.where(draw.random(counts.shape) < 0.1, np.nan, counts / 10)
    return pd.DataFrame(tenths, columns=["a", "b"]).astype(dtype), labels


@pytest.mark.long
@pytest.mark.parametrize("steps", NUMERIC_STEPS)
@pytest.mark.parametrize("kind", [*NUMBERS, "sparse"])
def test_numbers(steps, kind, tmp_path):
    frame, labels = number_rows(NUMBERS.get(kind, "float64"))
    fitted_on = FRAMES["sparse"](frame) if kind == "sparse" else frame
    parts = NUMERIC_STEPS[steps]()
    estimator = make_pipeline(*parts) if len(parts) > 1 else parts[0]
    if kind == "sparse" and steps.startswith("scaled"):
        fitted_on = frame.to_numpy()  # A scaler cannot centre sparse rows.
    estimator.fit(fitted_on, labels)
    if kind == "sparse" and steps in ("imputed trees", "trees that stay sparse"):
        with pytest.raises(xv.InputError, match="scores sparse rows differently"):
            xv.from_sklearn(estimator, fitted_on)
        return
    model = xv.from_sklearn(estimator, fitted_on, feature_names=["a", "b"])
    assert classes_read(model, fitted_on) == [str(label) for label in estimator.predict(fitted_on)]
    assert_every_container_agrees(estimator, model, frame, tmp_path, frame.notna().any(axis=1))

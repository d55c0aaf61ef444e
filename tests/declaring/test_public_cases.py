"""On the public data, declared dependence makes every suggested change a real and working one."""

import numpy as np
import pandas as pd
import pytest
from engineered import fitted, imported, pasted

import xlcverify as xv

pytestmark = pytest.mark.long

GERMAN_FORMULAS = {
    "log_amount": "log(credit_amount)",
    "monthly": "credit_amount / duration",
    "age_squared": "age**2",
    "load": "duration * installment_commitment",
}
FICO = ["last_fico_range_high", "last_fico_range_low"]
WIVES_AND_HUSBANDS = [
    "Sex = Female and Relationship = Husband",
    "Sex = Male and Relationship = Wife",
]


def table(data, name):
    whole = pd.read_csv(data / "tables" / f"{name}.csv.gz", keep_default_na=False)
    return whole.iloc[:, :-1], whole.iloc[:, -1]


def with_computed_columns(rows):
    return rows.assign(
        log_amount=np.log(rows.credit_amount),
        monthly=rows.credit_amount / rows.duration,
        age_squared=rows.age**2,
        load=rows.duration * rows.installment_commitment,
    )


def as_cell(text, column):
    if column.dtype.kind == "b":
        return text in ("True", "1")
    return float(text) if column.dtype.kind in "iuf" else text


def changed_rows(rows, results):
    cells = []
    for result in results:
        changes = {name: as_cell(text, rows[name]) for name, text in result.action.changes.items()}
        cells.append(rows.iloc[result.row - 1].to_dict() | changes)
    return pd.DataFrame(cells)


def advised(model, pipeline, rows, label, **options):
    """The declined rows after their certified changes. Nearly every decline has to have one."""
    declined = rows[pipeline.predict(rows) == label]
    results = xv.reasons(model, declined, precision=False, **options)
    certified = [result for result in results if result.certified]
    with_change = [result for result in certified if result.action.outcome == "change"]
    print(f"{len(declined)} declines, {len(certified)} certified, {len(with_change)} changes")
    assert {result.prediction for result in certified} == {label}
    assert len(with_change) >= 0.95 * len(declined) > 50
    return changed_rows(declined, with_change)


def undeclared(pipeline, rows, label, finding, **options):
    """The import's one notice. It has the finding, and so has the warning on some row's change."""
    model, (notice,) = imported(pipeline, rows)
    assert finding in notice
    declined = rows[pipeline.predict(rows) == label][:20]
    results = xv.explain(model, declined, actionable=True, check=False, **options)
    assert any("may not be possible" in text for result in results for text in result.warnings)
    return notice


def test_german_with_computed_columns(data):
    plain, labels = table(data, "german")
    rows = with_computed_columns(plain)
    pipeline = fitted(rows, labels)
    notice = undeclared(pipeline, rows, "bad", "monthly is credit_amount / duration")
    assert set(pasted(notice)["derived"].values()) == set(GERMAN_FORMULAS.values())

    model, notices = imported(pipeline, rows, **pasted(notice))
    assert notices == []
    changed = with_computed_columns(advised(model, pipeline, rows, "bad"))
    assert set(pipeline.predict(changed)) == {"good"}
    assert len(changed.merge(rows[["age", "age_cat"]].drop_duplicates())) == len(changed)


def test_lending_has_only_pairs_of_bands_that_occur(data):
    rows, labels = table(data, "lending")
    pipeline = fitted(rows, labels)
    notice = undeclared(pipeline, rows, "Bad Loan", f"{FICO[0]} determines {FICO[1]}")
    assert pasted(notice) == {"links": [FICO]}

    model, notices = imported(pipeline, rows, links=[FICO])
    assert notices == []
    changed = advised(model, pipeline, rows[:1500], "Bad Loan")
    assert "Bad Loan" not in set(pipeline.predict(changed))
    assert len(changed.merge(rows[FICO].drop_duplicates())) == len(changed)


@pytest.mark.parametrize("way", ["exclude", "links"])
def test_adult_tells_no_woman_to_be_a_husband(data, way):
    rows, labels = table(data, "adult")
    pipeline = fitted(rows, labels)
    (low,) = set(labels) - {"More than $50,000"}
    kept = ["Sex", "Race", "Age"]
    finding = "Sex = Female and Relationship = Husband"
    notice = undeclared(pipeline, rows, low, finding, immutable=kept)

    options = {"exclude": WIVES_AND_HUSBANDS} if way == "exclude" else pasted(notice)
    model, _ = imported(pipeline, rows, **options)
    changed = advised(model, pipeline, rows[:300], low, immutable=kept)
    assert low not in set(pipeline.predict(changed))
    pairs = set(zip(changed.Sex, changed.Relationship, strict=True))
    assert pairs.isdisjoint({("Female", "Husband"), ("Male", "Wife")})


def test_dummies_stay_one_hot(data):
    plain, labels = table(data, "german")
    rows = pd.get_dummies(plain)
    pipeline = fitted(rows, labels)
    notice = undeclared(pipeline, rows, "bad", "sum to one")

    model, notices = imported(pipeline, rows, **pasted(notice))
    assert notices == []
    changed = advised(model, pipeline, rows, "bad")
    assert set(pipeline.predict(changed)) == {"good"}
    for name in plain.select_dtypes(exclude="number"):
        dummies = [f"{name}_{label}" for label in set(plain[name])]
        assert (changed[dummies].sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("name", "true_ones"),
    [
        ("german", [{"age", "age_cat"}]),
        (
            "adult",
            [
                {"Workclass", "Occupation"},
                {"Marital Status", "Relationship"},
                {"Sex", "Relationship"},
            ],
        ),
    ],
)
def test_plain_tables_raise_no_false_alarm(data, name, true_ones):
    rows, labels = table(data, name)
    model, _ = imported(fitted(rows, labels), rows)
    assert [set(suspicion.columns) for suspicion in model.dependence.suspected] == true_ones

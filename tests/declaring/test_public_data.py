"""On real tables, advice is possible once dependence is declared, and carries a warning until then."""

import numpy as np
import pandas as pd
import pytest
from acceptance import german
from engineered import fitted, imported, pasted

import xlcverify as xv

pytestmark = pytest.mark.long

DECLINES = 250
SECONDS = 5  # Less than the default budget, so the share that is certified is no higher.
FORMULAS = {
    "log_amount": "log(credit_amount)",
    "monthly": "credit_amount / duration",
    "age_squared": "age**2",
    "load": "installment_commitment * duration",
}


def engineered(rows):
    return rows.assign(
        log_amount=np.log(rows.credit_amount),
        monthly=rows.credit_amount / rows.duration,
        age_squared=rows.age**2,
        load=rows.installment_commitment * rows.duration,
    )


def public(data, name):
    table = pd.read_csv(data / "tables" / f"{name}.csv.gz", keep_default_na=False)
    return table.iloc[:, :-1], table.iloc[:, -1]


def cell(change, column):
    if column.dtype.kind == "b":
        return str(change) == "True"
    return float(change) if column.dtype.kind in "fi" else change


def advised(model, declines, **options):
    """The results, and the certified rows with their changes made."""
    assert xv.reasons(model, declines[:3], **options).certified
    results = xv.reasons(model, declines, **options | {"precision": False, "timeout": SECONDS})
    certified = [result for result in results if result.certified]
    assert len(certified) >= 0.95 * len(declines)
    print(f"{len(certified)} of {len(declines)} declines are certified")
    changed = []
    for result in certified:
        assert result.action.changes
        changes = {name: cell(to, declines[name]) for name, to in result.action.changes.items()}
        changed.append(declines.iloc[result.row - 1].to_dict() | changes)
    return certified, pd.DataFrame(changed)


def occur(changed, rows, columns):
    known = set(rows[columns].itertuples(index=False))
    return np.array([cells in known for cells in changed[columns].itertuples(index=False)])


def warned(results):
    return np.array([any("depend on each other" in w for w in own.warnings) for own in results])


def declined(pipeline, rows, label):
    return rows[pipeline.predict(rows) == label][:DECLINES]


def test_german_with_computed_columns(data):
    plain, labels = german(data)
    rows = engineered(plain)
    pipeline = fitted(rows, labels)
    declines = declined(pipeline, rows, "bad")
    model, notices = imported(pipeline, rows, derived=FORMULAS, links=[["age", "age_cat"]])
    assert notices == []
    _, changed = advised(model, declines)
    assert set(pipeline.predict(engineered(changed))) == {"good"}
    assert occur(changed, rows, ["age", "age_cat"]).all()

    model, (notice,) = imported(pipeline, rows)
    assert pasted(notice)["derived"].keys() == FORMULAS.keys()
    results, changed = advised(model, declines, precision=False)
    fails = pipeline.predict(engineered(changed)) == "bad"
    assert fails.any()
    assert warned(results)[fails].all()


def test_lending_with_two_fico_bands(data):
    rows, labels = public(data, "lending")
    pipeline, bands = fitted(rows, labels), ["last_fico_range_high", "last_fico_range_low"]
    declines = declined(pipeline, rows, "Bad Loan")
    model, (notice,) = imported(pipeline, rows)
    assert pasted(notice) == {"links": [bands]}
    results, changed = advised(model, declines, precision=False)
    impossible = ~occur(changed, rows, bands)
    assert impossible.any()
    assert warned(results)[impossible].all()

    _, changed = advised(imported(pipeline, rows, links=[bands])[0], declines)
    assert occur(changed, rows, bands).all()
    assert "Bad Loan" not in pipeline.predict(changed)


def test_adult_with_sex_and_relationship(data):
    rows, labels = public(data, "adult")
    pipeline, pair = fitted(rows, labels), ["Sex", "Relationship"]
    label = next(own for own in pipeline.classes_ if not own.startswith("More"))
    declines = pd.concat([declined(pipeline, own, label) for _, own in rows.groupby("Sex")])
    free = ["Relationship", "Marital Status", "Education", "Occupation", "Hours per week", "Age"]
    options = {"immutable": [name for name in rows if name not in free]}
    model, (notice,) = imported(pipeline, rows)
    assert "Sex = Female and Relationship = Husband" in notice
    results, changed = advised(model, declines, precision=False, **options)
    impossible = ~occur(changed, rows, pair)
    assert impossible.any()
    assert warned(results)[impossible].all()

    exclude = ["Sex = Female and Relationship = Husband", "Sex = Male and Relationship = Wife"]
    for declarations in ({"exclude": exclude}, pasted(notice)):
        _, changed = advised(imported(pipeline, rows, **declarations)[0], declines, **options)
        assert occur(changed, rows, pair).all()
        assert label not in pipeline.predict(changed)


def test_german_through_get_dummies(data):
    plain, labels = german(data)
    rows = pd.get_dummies(plain)
    text = plain.select_dtypes(exclude="number")
    groups = [[f"{name}_{label}" for label in text[name].unique()] for name in text]

    def are_possible(changed):
        return np.all([changed[group].sum(axis=1) == 1 for group in groups], axis=0)

    pipeline = fitted(rows, labels)
    declines = declined(pipeline, rows, "bad")
    model, (notice,) = imported(pipeline, rows)
    results, changed = advised(model, declines, precision=False)
    impossible = ~are_possible(changed)
    assert impossible.any()
    assert warned(results)[impossible].all()

    _, changed = advised(imported(pipeline, rows, **pasted(notice))[0], declines)
    assert are_possible(changed).all()
    assert set(pipeline.predict(changed)) == {"good"}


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
    rows, labels = public(data, name)
    model, _ = imported(fitted(rows, labels), rows)
    assert [set(suspicion.columns) for suspicion in model.dependence.suspected] == true_ones

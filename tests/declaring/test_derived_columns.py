"""A model with derived columns scores as the pipeline does, on rows that the data never had."""

import numpy as np
import pandas as pd
import pytest
from engineered import assert_same_scores, borrowers, fitted, imported, scores
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, OneHotEncoder

import xlcverify as xv

ROWS, LABELS = borrowers()


def shuffled(rows):
    """Each column on its own, and then the corners of the first two."""
    draw = np.random.default_rng(1)
    mixed = pd.DataFrame({name: draw.permutation(rows[name])[:40] for name in rows})
    mixed.loc[0, ["pay", "debt"]] = rows.pay.min(), rows.debt.max()
    mixed.loc[1, ["pay", "debt"]] = rows.pay.max(), rows.debt.min()
    return mixed


def declared(formula, compute, *steps, rows=ROWS, labels=LABELS):
    whole = rows.assign(extra=compute)
    pipeline = fitted(whole, labels, *steps)
    model, notices = imported(pipeline, whole, derived={"extra": formula})
    assert notices == []
    assert "extra" in model.unused
    assert_same_scores(model, pipeline, shuffled(rows).assign(extra=compute))
    assert_same_scores(model, pipeline, whole[:40])
    return model


def kind_of(model, name):
    return "joint" if model.has_blocks else model.features[model.feature_names.index(name)].kind


def bins(name):
    return KBinsDiscretizer(4, quantile_method="inverted_cdf", encode="onehot-dense"), [name]


LOGGED = FunctionTransformer(np.log1p), ["extra"]


@pytest.mark.parametrize(
    ("formula", "compute", "steps", "source", "kind"),
    [
        ("np.log(debt)", lambda x: np.log(x.debt), [], "debt", "curved"),
        ("pay^2 / 1e6", lambda x: x.pay**2 / 1e6, [], "pay", "curved"),
        ("pay / 12", lambda x: x.pay / 12, [], "pay", "real"),
        ("clip(debt, 500, 3000)", lambda x: x.debt.clip(500, 3000), [], "debt", "piecewise"),
        ("sqrt(abs(swing))", lambda x: np.sqrt(x.swing.abs()), [], "swing", "curved"),
        ("1 / swing", lambda x: 1 / x.swing, [], "swing", "curved"),
        ("log10(pay)", lambda x: np.log10(x.pay), [bins("extra")], "pay", "piecewise"),
        ("log1p(debt)", lambda x: np.log1p(x.debt), [bins("debt")], "debt", "curved"),
        ("sqrt(debt)", lambda x: np.sqrt(x.debt), [LOGGED], "debt", "curved"),
        ("kids**2", lambda x: x.kids**2, [(OneHotEncoder(), ["kids"])], "kids", "categorical"),
        ("home == 'own'", lambda x: x.home == "own", [], "home", "categorical"),
        ("debt / pay", lambda x: x.debt / x.pay, [], "", "joint"),
        ("debt / pay", lambda x: x.debt / x.pay, [bins("extra"), bins("pay")], "", "joint"),
        ("debt / pay", lambda x: x.debt / x.pay, [LOGGED], "", "joint"),
        ("debt / swing", lambda x: x.debt / x.swing, [], "", "joint"),
        ("-pay * (home = own)", lambda x: -x.pay * (x.home == "own"), [], "", "joint"),
        ("debt / pay", lambda x: (x.debt / x.pay).round(5), [], "", "joint"),
    ],
)
def test_the_term_moves_to_the_sources(formula, compute, steps, source, kind, tmp_path):
    model = declared(formula, compute, *steps)
    assert kind_of(model, source) == kind
    xv.save_model(model, tmp_path / "model.json")
    assert (
        scores(xv.load_model(tmp_path / "model.json"), ROWS[:5]) == scores(model, ROWS[:5])
    ).all()


@pytest.mark.parametrize(
    ("formula", "compute"),
    [("log(debt)", lambda x: np.log(x.debt)), ("debt / pay", lambda x: x.debt / x.pay)],
)
def test_several_classes_and_missing_values(formula, compute):
    declared(formula, compute, labels=np.where(ROWS.pay > 7000, "top", LABELS))
    gaps = ROWS.assign(debt=ROWS.debt.mask(ROWS.index % 7 == 3))
    declared(formula, compute, (SimpleImputer(), ["debt", "extra"]), rows=gaps)


def test_a_formula_may_use_derived_columns_and_ones_that_the_estimator_never_sees():
    def computed(rows):
        return rows.assign(log_debt=np.log(rows.debt), bend=np.log(rows.debt) ** 2)

    whole = computed(ROWS)
    pipeline = fitted(whole.drop(columns="debt"), LABELS)
    model, _ = imported(pipeline, whole, derived={"bend": "log_debt**2", "log_debt": "log(debt)"})
    debt = model.features[-1]
    assert (debt.name, debt.kind, debt.bounds.upper) == ("debt", "curved", ROWS.debt.max())
    assert_same_scores(model, pipeline, computed(shuffled(ROWS)))


def test_the_bound_covers_a_derived_column_in_float32():
    def computed(rows):
        return rows.assign(extra=np.log(rows.debt).astype("float32"))

    pipeline = fitted(computed(ROWS), LABELS)
    model, _ = imported(pipeline, computed(ROWS), derived={"extra": "log(debt)"})
    assert kind_of(model, "debt") == "curved"
    rows = computed(shuffled(ROWS))
    distances = np.abs(scores(model, rows)[:, 0] - pipeline.decision_function(rows))
    assert 0 < distances.max() <= model.rounding_error < 1e-2


def test_the_rounding_bound_grows_with_the_range_of_a_ratio():
    whole = ROWS.assign(extra=ROWS.debt / ROWS.swing)
    pipeline = fitted(whole, LABELS)
    plain, _ = imported(pipeline, whole)
    model, _ = imported(pipeline, whole, derived={"extra": "debt / swing"})
    growth = ROWS.debt.max() / ROWS.swing.abs().min() / whole.extra.abs().max()
    assert model.rounding_error >= plain.rounding_error * growth > plain.rounding_error
    with pytest.raises(xv.InputError, match="between two pieces"):
        scores(model, ROWS[:1].assign(swing=1e-9))


def test_a_row_is_refused_where_an_outer_piece_would_be_wrong():
    model = declared("min(debt, 1e6)", lambda x: x.debt.clip(upper=1e6))
    scores(model, ROWS[:1].assign(debt=9e5))
    with pytest.raises(xv.InputError, match="is above"):
        scores(model, ROWS[:1].assign(debt=2e6))


@pytest.fixture(scope="module")
def with_ratio():
    whole = ROWS.assign(extra=ROWS.debt / (ROWS.swing + 1))
    return fitted(whole, LABELS), whole


@pytest.mark.parametrize(
    ("derived", "message"),
    [
        ({"extra": "debt / pay"}, r"200 of the data's 200 rows: row 1 has debt = .*, pay = "),
        ({"extra": "debt / (swing + 1)"}, r"the divisor swing \+ 1 can be 0"),
        ({"extra": "dept / pay"}, "did you mean 'debt'"),
        ({"extre": "debt / pay"}, "did you mean 'extra'"),
        ({"extra": "lg(pay)"}, "did you mean 'log'"),
        ({"extra": "__import__('os').getcwd()"}, "unknown function"),
        ({"extra": "pay ** debt"}, "an exponent must be a number"),
        ({"extra": "(pay"}, "a closing bracket at its end"),
        ({"extra": "pay debt"}, "an operator at 'debt'"),
        ({"extra": "(" * 99 + "pay" + ")" * 99}, "nested deeper"),
        ({"extra": "home * 2"}, "which are no numbers"),
        ({"extra": "3"}, "names no column"),
        ({"extra": "pay", "pay": "extra"}, "derived from itself"),
        ({"extra": np.log}, "give formulas as text"),
    ],
)
def test_refusals(with_ratio, derived, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(*with_ratio, derived=derived)


def test_a_points_table_takes_all_three():
    lines = [
        ("pay", "[-inf, 2000.1)", 0),
        ("pay", "[2000.1, inf)", 10),
        ("debt", "[-inf, 1500)", 7),
        ("debt", "[1500, inf)", 0),
        ("burden", "[-inf, 0.3)", 20),
        ("burden", "[0.3, inf)", 0),
        *(("home", label, points) for points, label in enumerate(["own", "rent", "boat"])),
    ]
    card = pd.DataFrame(lines, columns=["variable", "bin", "points"])
    rows = ROWS.assign(burden=ROWS.debt / ROWS.pay)
    plain, (notice,) = imported(card, rows, lambda card, rows: xv.from_scorecard(card, 25, rows))
    assert "burden is debt / pay" in notice
    model = xv.from_scorecard(
        card,
        25,
        rows,
        derived={"burden": "debt / pay"},
        links=["home", "kids"],
        exclude="pay < 900 and debt > 0.1",
    )
    assert [len(model.blocks), len(model.dependence.links)] == [1, 1]
    assert (scores(model, rows) == scores(plain, rows)).all()
    assert xv.reasons(model, rows[:3]).certified


def test_the_estimator_may_drop_a_source_or_the_derived_column():
    model = declared("log(debt)", lambda x: np.log(x.debt), ("drop", ["debt"]))
    assert kind_of(model, "debt") == "curved"
    model = declared("debt / pay", lambda x: x.debt / x.pay, ("drop", ["extra"]))
    assert list(model.dependence.derived) == ["extra"]
    assert not model.has_blocks

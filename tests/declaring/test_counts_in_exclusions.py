"""Nothing gets past an exclusion by a fraction of a count, or by a list that can be read in two ways."""

import numpy as np
import pytest
from engineered import assert_same_scores, borrowers, fitted, imported
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, StandardScaler

import xlcverify as xv

ROWS = borrowers()[0][["pay", "kids", "home"]]
ROWS = ROWS.assign(kids=ROWS.kids.where(ROWS.home != "rent", 0))
LABELS = np.where(ROWS.kids + ROWS.pay / 3000 > 2, "good", "bad")
RENTER = {"pay": 4500, "kids": 0, "home": "rent"}
STEPS = {
    "real": StandardScaler(),
    "piecewise": FunctionTransformer(lambda kids: kids.clip(0.5, 2.5)),
    "curved": FunctionTransformer(np.log1p),
    "binned": KBinsDiscretizer(7, strategy="uniform", encode="ordinal"),
}


@pytest.mark.parametrize("condition", ["kids in {1,2,3}", "kids >= 1"])
@pytest.mark.parametrize("kind", STEPS)
def test_a_count_takes_only_whole_numbers(kind, condition):
    pipeline = fitted(ROWS, LABELS, (STEPS[kind], ["kids"]))
    exclusion = f"home = rent and {condition}"
    model, (notice,) = imported(pipeline, ROWS, exclude=[exclusion])
    assert "'kids' is in an exclusion and is whole in the data" in notice
    assert_same_scores(model, pipeline, ROWS)
    found = xv.explain(model, RENTER, immutable=["pay", "home"])
    assert found.certified and found.prediction == "bad"
    if kind == "binned" and "in" in condition:  # The last bin has no upper end.
        assert found.action.changes == {"kids": "4"}
    else:
        assert found.action.outcome == "impossible"


def test_single_values_of_a_real_number_give_a_warning():
    model, _ = imported(fitted(ROWS, LABELS), ROWS)
    _, (notice,) = imported(model, None, xv.declare, exclude=["home = rent and kids in {1, 2}"])
    assert "may stop just beside one; give an interval" in notice
    assert imported(model, None, xv.declare, exclude=["home = rent and kids > 0"])[1] == []


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("kids in [1, 3]", "may be an interval or two values"),
        ("kids not in (1, 3)", "may be an interval or two values"),
        ("pay in {1,000}", "may be one number or two"),
        ("pay in {900, 2,500}", "may be one number or two"),
    ],
)
def test_an_ambiguous_list_is_an_error(condition, cause):
    with pytest.raises(xv.InputError, match=cause):
        imported(fitted(ROWS, LABELS), ROWS, exclude=[f"home = rent and {condition}"])


def test_a_witness_that_breaks_an_exclusion_is_called_a_witness():
    model, _ = imported(fitted(ROWS, LABELS), ROWS, exclude=["home = rent and kids >= 1"])
    claim = {"row": 1, "kind": "cxp", "explanations": [["kids"]], "changes": {"kids": "3"}}
    (found,) = xv.verify(model, [RENTER], [claim])
    assert "the witness is like that; correct the witness" in str(found)

"""The standalone checker on joint terms and exclusions."""

import copy

import pytest
from block_models import FAMILY, LOAN, LOAN_ROWS
from forging import Bundle, reasons

from xlcverify.checker.findings import FALSE, MALFORMED


def edited(bundle, change):
    results = copy.deepcopy(bundle.results)
    change(results[0])
    return bundle.verdict(results=results)


@pytest.mark.parametrize("command", ["certify", "reasons"])
def test_true_bundles_are_accepted(tmp_path, command):
    assert Bundle(tmp_path, LOAN, LOAN_ROWS, command=command).verdict() == 0


@pytest.mark.parametrize(("role", "code"), [("wife", 0), ("husband", FALSE)])
def test_a_witness_that_breaks_an_exclusion_is_false(tmp_path, role, code):
    """Both roles give the other class."""
    bundle = Bundle(tmp_path, FAMILY, "sex,role\nF,single\n")
    assert bundle.results[0]["cxps"] == [["role"]]
    assert edited(bundle, lambda r: r["witnesses"][0]["changes"].update(role=role)) == code


@pytest.mark.parametrize(("role", "code"), [("wife", 0), ("husband", FALSE)])
def test_a_change_that_breaks_an_exclusion_is_false(tmp_path, role, code):
    bundle = reasons(tmp_path, FAMILY, "sex,role\nF,single\n")
    assert edited(bundle, lambda r: r["action"]["changes"].update(role=role)) == code


def test_a_claim_that_needs_an_exclusion_falls_with_it(tmp_path):
    bundle = Bundle(tmp_path, FAMILY, "sex,role\nF,wife\n")
    assert bundle.verdict() == 0
    weaker = bundle.model | {"exclude": bundle.model["exclude"][:1]}
    assert bundle.verdict(model=weaker) == FALSE


@pytest.mark.parametrize(("step", "code"), [(0, 0), (10, FALSE), (-10, FALSE)])
def test_a_change_one_step_off_is_false(tmp_path, step, code):
    bundle = reasons(tmp_path, LOAN, LOAN_ROWS, "--rows", "1")

    def move(result):
        changes = result["action"]["changes"]
        changes["amount"] = str(int(changes["amount"]) + step)

    assert edited(bundle, move) == code


def test_a_condition_in_a_block_may_not_be_widened(tmp_path):
    bundle = Bundle(tmp_path, LOAN, LOAN_ROWS, "--rows", "1")
    assert edited(bundle, lambda r: r["conditions"].update(amount="amount <= 9000")) == FALSE


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os')",
        ["sin", {"column": "amount"}],
        ["/", {"column": "amount"}],
        ["**", {"column": "amount"}, {"column": "months"}],
        ["*", {"column": "amount"}, {"column": "role"}],
        ["*", {"column": "amount"}, {"column": "role", "is": "cousin"}],
        ["*", {"column": "amount"}, {"column": "nobody"}],
    ],
)
def test_a_formula_that_means_nothing_is_malformed(tmp_path, formula):
    bundle = Bundle(tmp_path, LOAN, LOAN_ROWS, "--rows", "1")
    bundle.model["joint"][0]["formula"] = formula
    assert bundle.verdict() == MALFORMED

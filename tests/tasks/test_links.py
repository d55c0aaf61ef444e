"""What a user gets from a model with links, derived columns and suspicions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from linked_models import BANDS, ROW, load, loan_document, real, suspicion
from support import cli, records

import xlcverify as xv

FICO, COUPLE = "(low, high)", "(sex, role)"


@pytest.fixture
def model(tmp_path):
    return load(tmp_path, loan_document())


def rows_file(folder, *rows):
    pd.DataFrame(rows).to_csv(folder / "rows.csv", index=False)
    return folder / "rows.csv"


def test_linked_columns_make_one_reason(model):
    found = xv.reasons(model, ROW)
    assert found.certified
    assert [reason.feature for reason in found.reasons] == [COUPLE, FICO, "debt"]
    assert found.reasons[1].condition == "(low, high) = (650, 690)"


def test_a_link_has_its_own_wording_or_that_of_a_column(model, tmp_path):
    lines = 'feature,value,code,text\n"(low, high)",,F1,Low score\nrole,Single,R1,Lives alone\n'
    (tmp_path / "wording.csv").write_text(lines)
    found = xv.reasons(model, ROW, wording=tmp_path / "wording.csv")
    assert found.certified
    assert [reason.code for reason in found.reasons] == ["R1", "F1", None]


def test_a_change_is_by_column_and_states_the_derived_values(model):
    found = xv.reasons(model, ROW, immutable=["sex"])
    assert found.certified
    assert dict(found.action.changes) == {"low": "750", "high": "790"}
    assert dict(found.action.derived) == {"burden": repr(13 / 750)}
    assert "1 change at the least (linked columns count as one)" in str(found)


def test_one_way_columns_hold_inside_a_link(model):
    found = xv.reasons(model, ROW, immutable=["sex"], fall_only=["high"])
    assert found.certified
    assert found.action.changes.keys() == {"role", "debt"}
    assert found.action.changes["role"] == "Wife"


def test_a_derived_column_cannot_be_constrained_or_forbidden(model):
    with pytest.raises(xv.InputError, match="'burden' is derived"):
        xv.reasons(model, ROW, immutable=["burden"])
    with pytest.raises(xv.InputError, match="'burden' is derived"):
        xv.certify(model, ROW, forbid=["burden"])


def test_a_precision_draws_whole_combinations(model):
    """With debt and the band fixed, only (M, Husband) of the four couples is approved."""
    assert xv.precision(model, ROW, ["low", "high", "debt"]).precision_exact == Fraction(3, 4)
    table = [ROW, ROW | {"sex": "M", "role": "Husband"}, ROW | {"role": "Husband"}]
    found = xv.precision(model, ROW, [FICO, "debt"], distribution=table)
    assert found.certified
    assert found.precision_exact == Fraction(1, 3)
    with pytest.raises(xv.InputError, match="is one feature; name 'high' as well"):
        xv.precision(model, ROW, ["low"])


def test_a_new_combination_widens_the_link_for_its_row_alone(model):
    odd, plain = xv.certify(model, [ROW | {"role": "Husband"}, ROW])
    assert odd.certified and plain.certified
    assert "(sex, role) = (F, Husband) is not a listed combination" in odd.warnings[0]
    assert not plain.warnings
    with pytest.raises(xv.InputError, match="not a listed combination"):
        xv.certify(model, ROW | {"role": "Husband"}, strict_domain=True)


@pytest.mark.parametrize("cell", ["0.02", "0.020000000000000004", 0.02])
def test_a_derived_cell_that_agrees_changes_nothing(model, cell):
    assert xv.certify(model, ROW | {"burden": cell}).to_dict() == xv.certify(model, ROW).to_dict()


@pytest.mark.parametrize("cell", ["0.0169", "0.017", "0.02", np.float32(11 / 650)])
def test_a_rounded_derived_cell_gives_a_warning(model, cell):
    (warning,) = xv.certify(model, ROW | {"debt": "11", "burden": cell}).warnings
    assert f"is rounded; debt / low gives {11 / 650!r}, and that is used" in warning


@pytest.mark.parametrize("cell", ["0.0201", "0.5", "0", "high", "", None, float("nan")])
def test_a_derived_cell_that_contradicts_its_formula_is_an_error(model, cell):
    with pytest.raises(xv.InputError, match="column 'burden'"):
        xv.certify(model, ROW | {"burden": cell})


def test_a_float32_derived_cell_is_refused_at_an_edge_of_a_joint_term(tmp_path):
    ratio = ["/", {"column": "debt"}, {"column": "pay"}]
    joint = {"formula": ratio, "edges": ["0.1"], "weights": ["0", "0"], "offsets": ["1", "-1"]}
    document = loan_document(derived={"burden": ratio}, joint=[joint], rounding_error="1e-12")
    document["features"].append(real("pay", "0", "1", "200"))
    model, row = load(tmp_path, document), ROW | {"pay": "130"}
    assert xv.certify(model, row).certified
    for narrow in ({"burden": np.float32(0.1)}, {"pay": np.float32(130)}):
        with pytest.raises(xv.InputError, match="lies at an edge, which float32 may cross"):
            xv.certify(model, row | narrow)


@pytest.mark.parametrize("jobs", [1, 2])
def test_workers_and_resuming(model, tmp_path, jobs):
    rows = [ROW | {"debt": str(debt), "burden": f"{debt / 650:.4f}"} for debt in range(8, 14)]

    def stopping():
        yield from rows[:3]
        raise KeyboardInterrupt

    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    assert xv.reasons(model, rows, output=whole).certified
    with pytest.raises(KeyboardInterrupt):
        xv.reasons(model, stopping(), output=resumed)
    assert len((resumed / "rows.jsonl").read_text().splitlines()) in range(1, len(rows))
    assert xv.reasons(model, rows, output=resumed, resume=True, jobs=jobs).certified
    for name in ("rows.jsonl", "results.jsonl"):
        assert (resumed / name).read_text() == (whole / name).read_text()
    assert cli("recheck", resumed, "--rows", rows_file(tmp_path, *rows)).exit_code == 0


def test_a_change_to_a_suspected_column_carries_a_warning(tmp_path):
    model = load(tmp_path, loan_document(links=[], suspected=[suspicion("low", "high")]))
    both_move = xv.reasons(model, ROW, immutable=["sex", "role", "debt"])
    assert both_move.action.changes.keys() == {"low", "high"}
    (warning,) = both_move.warnings
    assert "low and high determine each other" in warning and "--link low,high" in warning
    assert not xv.reasons(model, ROW, immutable=["low", "high"]).warnings


def test_a_policy_is_judged_without_the_links_and_says_so(model):
    with pytest.warns(UserWarning, match="a policy is breached"):
        found = xv.certify(model, ROW, forbid=["role"])
    assert found.certified
    assert {"sex", "role"} <= found.ffa.keys()
    assert "policies are judged without the model's links and exclusions" in found.warnings[0]


@pytest.mark.parametrize(
    "command",
    [
        ["certify", "--delta", "0.8"],
        ["certify", "--max-size", "9"],
        ["explain", "--kind", "cxp"],
        ["explain", "--inflate"],
        ["explain", "--kind", "cxp", "--immutable", "sex"],
        ["ffa"],
    ],
)
def test_verify_certifies_the_records_of_each_command(model, tmp_path, command):
    files = tmp_path / "model.json", rows_file(tmp_path, ROW, ROW | {"low": "500"})
    found = records(command[0], *files, *command[1:])
    assert all(result.certified for result in xv.verify(model, files[1], found))


def test_verify_refutes_an_impossible_change_and_a_stale_value(model, tmp_path):
    files = tmp_path / "model.json", rows_file(tmp_path, ROW)
    (record,) = records("explain", *files, "--kind", "cxp", "--immutable", "sex")
    impossible = {"changes": {"role": "Husband"}}
    stale = record["action"] | {"derived": {"burden": "0.02"}}
    for action, claim in ((impossible, "action-flips"), (stale, "action-derived")):
        (result,) = xv.verify(model, [ROW], [{"row": 1, "action": action}])
        assert [o.claim for o in result.obligations if o.status == "refuted"] == [claim]


def test_compare_adds_up_the_columns_of_a_link(model):
    reference = xv.ffa(model, [ROW])
    by_column = {"low": -1, "high": -2, "sex": 1, "role": -4, "debt": 0}
    assert xv.compare(reference, [by_column]).rows[0]["error"] == 0
    assert xv.compare(reference, [["low", "high", "role"]]).rows[0]["hit"] == 1
    del by_column["high"]
    with pytest.raises(xv.InputError, match="it lacks 'high'"):
        xv.compare(reference, [by_column])


def test_show_prints_the_declarations(model, tmp_path):
    shown = cli("show", tmp_path / "model.json").output
    assert "(low, high)  (linked: one feature, with 4 combinations)" in shown
    assert "= debt / low" in shown


def test_a_bundle_with_proofs_is_held_to_the_users_own_row(model, tmp_path):
    xv.certify(model, [ROW], output=tmp_path / "audit", export_proofs=True)
    assert xv.recheck(tmp_path / "audit", model=model, rows=[ROW]).certified


@pytest.mark.parametrize(
    "link, message",
    [
        ({"columns": ["low", "hihg"], "combinations": BANDS}, "unknown column 'hihg'.*high"),
        ({"columns": ["low", "high"], "combinations": []}, "the domain is empty"),
        ({"columns": ["low", "high"], "combinations": [["600"]]}, "one cell for each"),
        ({"columns": ["low", "high"], "combinations": [["1", "640"]]}, "outside the bounds"),
        ({"columns": ["low", "high"], "combinations": [*BANDS, ["6e2", "640"]]}, "listed twice"),
        ({"columns": ["low", "burden"], "combinations": [["600", "0"]]}, "is derived"),
        ({"columns": ["low", "low"], "combinations": [["600", "600"]]}, "linked twice"),
    ],
)
def test_a_bad_link_is_refused_with_its_cause(tmp_path, link, message):
    with pytest.raises(xv.InputError, match=message):
        load(tmp_path, loan_document(links=[link]))

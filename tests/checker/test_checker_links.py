"""The standalone checker on models with links, derived columns and suspicions."""

import copy
import json

import pytest
from forging import Bundle, reasons, run, write
from linked_models import BANDS, BURDEN, loan_document, real, suspicion

from xlcverify.checker.model_file import read_model_file

ROWS = "low,sex,high,role,debt\n650,F,690,Single,13\n"
NEW_COMBINATION = "low,sex,high,role,debt\n500,F,690,Single,13\n"


def with_blocks():
    """The couple is an exclusion here, and the derived column has a joint term."""
    document = loan_document(links=[{"columns": ["low", "high"], "combinations": BANDS}])
    document["features"].append(real("pay", "0", "1", "4"))
    ratio = ["/", {"column": "debt"}, {"column": "pay"}]
    return document | {
        "derived": {"burden": ratio},
        "joint": [{"formula": ratio, "weights": ["-0.03125"]}],
        "exclude": [{"sex": ["F"], "role": ["Husband"]}],
    }


BLOCK_ROWS = "low,sex,high,role,debt,pay\n650,F,690,Single,13,2\n"


def rejection(bundle, capsys, **changed):
    assert bundle.verdict() == 0
    capsys.readouterr()
    assert bundle.verdict(**changed) == 1
    return capsys.readouterr().out


def edited(records, **keys):
    return [records[0] | keys]


def with_action(bundle, **keys):
    return edited(bundle.results, action=bundle.results[0]["action"] | keys)


@pytest.mark.parametrize("document, rows", [(loan_document(), ROWS), (with_blocks(), BLOCK_ROWS)])
@pytest.mark.parametrize("stale", ["0.5", None])
def test_a_stale_derived_cell_in_a_row_is_rejected(tmp_path, capsys, document, rows, stale):
    bundle = Bundle(tmp_path, document, rows)
    cells = list(bundle.rows[0]["cells"])
    cells[2] = stale
    said = rejection(bundle, capsys, rows=edited(bundle.rows, cells=cells))
    assert "burden is not what its formula gives" in said


@pytest.mark.parametrize(
    "derived", [{}, {"burden": "0.02"}, {"burden": "0.017333333333333336"}, {"burden": None}]
)
def test_a_stale_derived_value_in_a_change_is_rejected(tmp_path, capsys, derived):
    bundle = reasons(tmp_path, loan_document(), ROWS, "--immutable", "sex")
    assert bundle.results[0]["action"]["derived"] == {"burden": "0.017333333333333333"}
    said = rejection(bundle, capsys, results=with_action(bundle, derived=derived))
    assert "derived: burden is not what its formula gives" in said


def test_a_witness_cannot_set_a_derived_column(tmp_path, capsys):
    bundle = Bundle(tmp_path, with_blocks(), BLOCK_ROWS)
    witnesses = copy.deepcopy(bundle.results[0]["witnesses"])
    witnesses[0]["changes"]["burden"] = bundle.rows[0]["cells"][2]
    said = rejection(bundle, capsys, results=edited(bundle.results, witnesses=witnesses))
    assert "burden is derived, and cannot be set" in said


def test_a_witness_that_no_link_lists_is_rejected(tmp_path, capsys):
    """It would give the other class, were it possible."""
    bundle = Bundle(tmp_path, loan_document(), ROWS)
    changes = bundle.results[0]["changes"] | {"sex": "F"}
    said = rejection(bundle, capsys, results=edited(bundle.results, changes=changes))
    assert "(sex, role) = (F, Husband) is not a listed combination" in said


def test_a_witness_beside_blocks_is_held_to_the_link_too(tmp_path, capsys):
    bundle = Bundle(tmp_path, with_blocks(), BLOCK_ROWS)
    witnesses = copy.deepcopy(bundle.results[0]["witnesses"])
    next(w for w in witnesses if "low" in w["changes"])["changes"]["low"] = "749"
    said = rejection(bundle, capsys, results=edited(bundle.results, witnesses=witnesses))
    assert "(749, 790) is not a listed combination" in said


def test_a_change_that_no_link_lists_is_rejected(tmp_path, capsys):
    bundle = reasons(tmp_path, loan_document(), ROWS, "--immutable", "sex")
    forged = with_action(bundle, changes={"role": "Husband"}, before={"role": "Single"}, derived={})
    assert "(F, Husband) is not a listed combination" in rejection(bundle, capsys, results=forged)


@pytest.mark.parametrize("limit", [{"immutable": ["sex", "high"]}, {"fall_only": ["low"]}])
def test_limits_hold_inside_a_link(tmp_path, capsys, limit):
    bundle = reasons(tmp_path, loan_document(), ROWS, "--immutable", "sex")
    assert "changes: one is not allowed" in rejection(
        bundle, capsys, results=with_action(bundle, **limit)
    )


def test_a_new_combination_needs_its_warning_and_no_strict_domain(tmp_path, capsys):
    bundle = Bundle(tmp_path, loan_document(), NEW_COMBINATION)
    said = rejection(bundle, capsys, results=edited(bundle.results, warnings=[]))
    assert "a link lacks the row's combination" in said
    bundle.manifest["options"]["strict_domain"] = True
    assert bundle.verdict() == 1


def test_the_rounding_band_grows_with_a_linked_column_beyond_its_bounds(tmp_path):
    """The best change gives a score of 2.25, which clears the band until that is doubled."""
    rows = "low,sex,high,role,debt\n650,F,690,Single,13\n300,F,800,Single,13\n"
    document = loan_document(rounding_error="2")
    bundle = reasons(tmp_path, document, rows, "--immutable", "debt")
    assert [r["action"]["outcome"] for r in bundle.results] == ["change", "borderline"]
    assert bundle.verdict() == 0


def test_a_change_to_a_suspected_column_needs_its_warning(tmp_path, capsys):
    document = loan_document(links=[], suspected=[suspicion("low", "high")])
    bundle = Bundle(tmp_path, document, ROWS)
    said = rejection(bundle, capsys, results=edited(bundle.results, warnings=[]))
    assert "a change moves a suspected column" in said


def test_policies_are_ruled_on_without_links_and_exclusions(tmp_path, capsys):
    bundle = Bundle(tmp_path, with_blocks(), BLOCK_ROWS, "--max-size", "9")
    assert {"low", "high"} <= bundle.results[0]["ffa"].keys()
    assert run(bundle.folder, "--model", tmp_path / "own.json") == 0
    assert "policy max-size 9: kept" in capsys.readouterr().out

    (tmp_path / "linked").mkdir()
    linked = Bundle(tmp_path / "linked", with_blocks(), BLOCK_ROWS)
    linked.manifest["options"]["max_size"] = 9
    assert linked.verdict() in (1, 2)


def test_a_derived_column_cannot_have_an_effect(tmp_path, capsys):
    bundle = Bundle(tmp_path, loan_document(), ROWS)
    bundle.model["features"][2]["other"] = "9"
    assert bundle.verdict() == 2
    assert "it is derived, and has an effect" in capsys.readouterr().out


@pytest.mark.parametrize(
    "cell, code", [("0.02", 0), ("", 3), ("0.0200000001", 0), ("0.021", 3), ("0.0201", 3)]
)
def test_your_own_file_may_leave_a_derived_column_out_but_not_contradict_it(tmp_path, cell, code):
    bundle = Bundle(tmp_path, loan_document(), ROWS)
    assert run(bundle.folder, "--rows", tmp_path / "own.csv") == 0
    own = write(
        tmp_path / "with.csv", f"low,sex,high,role,debt,burden\n650,F,690,Single,13,{cell}\n"
    )
    assert run(bundle.folder, "--rows", own) == code


def test_tables_may_have_combinations_that_no_link_lists(tmp_path, capsys):
    """With the band fixed, (F, Single) is declined at all three debts, and (M, Wife) at one."""
    table = write(tmp_path / "table.csv", ROWS + "750,M,640,Wife,0\n750,M,790,Husband,1\n")
    options = ["--top", "1", "--distribution", table, "--reference", table]
    bundle = reasons(tmp_path, loan_document(), ROWS, *options)
    assert bundle.results[0]["precision_exact"] == "4/9"
    forged = edited(bundle.results, precision=[0.5, 0.5], precision_exact="1/2")
    assert "precision" in rejection(bundle, capsys, results=forged)


def test_the_fingerprint_covers_every_declaration():
    plain = loan_document()
    documents = [
        plain,
        plain | {"links": plain["links"][:1]},
        plain | {"links": [{"columns": ["low", "high"], "combinations": BANDS[1:]}]},
        plain | {"derived": {"burden": ["*", *BURDEN[1:]]}},
        plain | {"derived": {}},
        plain | {"suspected": [suspicion("debt", "low")]},
    ]
    fingerprints = {read_model_file(json.dumps(own).encode()).fingerprint for own in documents}
    assert len(fingerprints) == len(documents)

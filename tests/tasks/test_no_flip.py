"""The policy no-flip, and policies on a column that the model never uses."""

import json
import random
from dataclasses import replace

import pandas as pd
import pytest
from block_models import FAMILY
from documents import WORDS, text_model
from linked_models import ROW, loan_document, suspicion
from support import case, cli, crowded, document, real, records, refusal, switch, switches

import xlcverify as xv
from xlcverify.engine.hitting_sets.search import GeneralSearch
from xlcverify.engine.search import ThresholdSearch
from xlcverify.fuzzing.link_cases import DERIVED, linked_case
from xlcverify.results.no_flip import NoFlipFinding
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.tasks.case import Case
from xlcverify.testing import assert_certified

pytestmark = pytest.mark.filterwarnings("ignore:a policy is")

MIXED = case("mixed")
MODEL = xv.load_model(MIXED[0])
PERSON = {"income": 90000, "debt": 0.2, "arrears": "None", "sex": "F"}
THREE = xv.load_model(
    document(
        [
            real("x", 0, -4, 4) | {"weight": ["-1", "0", "1"]},
            real("y", 0, 0, 2) | {"weight": ["0", "1", "0"]},
        ],
        ["0", "0", "0"],
        ["low", "middle", "high"],
    )
)


def status(result):
    (ruling,) = result.policies
    return ruling["status"]


def test_a_feature_may_be_in_an_axp_and_never_flip_the_row_alone():
    assert status(xv.certify(MODEL, PERSON, forbid="debt")) == "breached"
    for alone in ("debt", "arrears"):
        kept = xv.certify(MODEL, PERSON, no_flip=alone)
        assert (status(kept), kept.verdict) == ("kept", "certified")
        assert kept.to_dict()["no_flip"] == {"features": [alone], "flips": False}
    together = xv.certify(MODEL, PERSON, no_flip=["debt", "arrears"])
    assert (status(together), together.verdict) == ("breached", "certified")
    changed = xv.explain(MODEL, PERSON | together.no_flip.changes)
    assert changed.prediction == together.no_flip.prediction != together.prediction


@pytest.mark.parametrize(("tie", "expected"), [("negative", "breached"), ("positive", "kept")])
def test_a_change_that_ends_in_a_tie_goes_by_the_tie_rule(tie, expected):
    model, row = switches([1, 2], -2, tie=tie)
    assert status(xv.certify(model, row, no_flip="f0")) == expected


def test_a_breach_has_the_same_words_in_every_output(tmp_path):
    words = "Policy breached (no-flip arrears): changing to arrears = None gives approved in place of declined"
    outputs = "--junit", tmp_path / "junit.xml", "--export", tmp_path / "out.csv"
    done = cli("certify", *MIXED, "--no-flip", "arrears", *outputs)
    assert (done.exit_code, done.stdout.count(words)) == (1, 1)
    assert "Policies: breached on 1 row" in done.output
    assert 'failures="1"' in (tmp_path / "junit.xml").read_text()
    assert all(words in path.read_text() for path in outputs[1::2])
    with pytest.raises(AssertionError) as failure:
        assert_certified(MODEL, MIXED[1], no_flip=["arrears"])
    assert words in str(failure.value)
    assert len(assert_certified(MODEL, MIXED[1], no_flip=["debt"])) == 3


def test_repeating_the_flag_gives_one_set():
    found = records("certify", *MIXED, "--no-flip", "debt", "--no-flip", "arrears,debt", code=1)
    assert [ruling["policy"] for ruling in found[0]["policies"]] == ["no-flip debt,arrears"]
    assert "names no feature" in refusal("certify", *MIXED, "--no-flip", "")
    with pytest.raises(xv.InputError, match="one flat list"):
        xv.certify(MODEL, PERSON, no_flip=[["debt"], ["arrears"]])


@pytest.mark.parametrize("seed", range(40))
def test_with_links_and_derived_columns_the_ruling_is_that_of_every_free_point(seed, tmp_path):
    draw = random.Random(seed)
    linked = linked_case(draw)
    free = replace(linked, stored=linked.stored | {"links": [], "exclude": []})
    names = draw.sample(sorted(free.columns), draw.randint(1, 2))
    flipping = [p for p in free.flipping if all(p[n] == free.row[n] for n in p if n not in names)]
    model = xv.load_model(linked.stored)

    result = xv.certify(model, linked.row, no_flip=names, output=tmp_path)
    assert (result.verdict, status(result)) == ("certified", "breached" if flipping else "kept")
    assert "without the model's links" in " ".join(result.warnings)
    assert xv.verify(model, linked.row, result).certified
    if flipping and "trees" not in linked.stored:  # A witness may have any number of a region.
        point = free.row | result.no_flip.changes
        assert point in flipping
        assert result.no_flip.prediction == free.label(point)
        value = free.derived_at(point)
        moved = {} if value == free.derived_at(free.row) else {DERIVED: value}
        assert {n: cell and float(cell) for n, cell in result.no_flip.derived.items()} == moved


def test_an_exclusion_cannot_hide_a_flip():
    model, wife = xv.load_model(FAMILY), {"sex": "F", "role": "wife"}
    assert ("sex",) not in xv.certify(model, wife).cxps
    result = xv.certify(model, wife, no_flip="sex")
    assert result.no_flip.changes == {"sex": "M"}
    assert "without the model's links and exclusions" in result.warnings[0]


def test_a_derived_column_follows_its_sources_and_cannot_be_named():
    model = xv.load_model(loan_document(bias="-13.5", suspected=[suspicion("debt", "role")]))
    result = xv.certify(model, ROW, no_flip="debt")
    assert "changing to debt = 0, and so burden = 0.0, gives approved" in str(result)
    assert "the change that breaches no-flip may not be possible" in result.warnings[0]
    with pytest.raises(xv.InputError, match="name the columns of its formula"):
        xv.certify(model, ROW | {"burden": "0.02"}, no_flip="burden")


def test_against_one_rival_a_third_class_is_no_breach():
    row = {"x": -1, "y": 0.5}
    assert xv.certify(THREE, row, no_flip="y").no_flip.prediction == "middle"
    kept = xv.certify(THREE, row, no_flip="y", versus="high")
    assert kept.policies[0]["detail"] == "changing only y never puts high ahead of low"
    assert "gives high ahead of low" in str(xv.certify(THREE, row, no_flip="x", versus="high"))


def test_text_is_named_by_its_terms():
    model = text_model(WORDS)
    assert xv.certify(model, "free now", no_flip=["free", "absent"]).no_flip.changes == {
        "free": "0"
    }
    kept = xv.certify(model, "free now", no_flip="absent")
    assert status(kept) == "kept"
    assert "no word is added" in kept.policies[0]["detail"]
    with pytest.raises(xv.InputError, match="column of documents"):
        xv.certify(model, "free now", no_flip="text")


@pytest.mark.parametrize(
    ("bias", "words"), [("-1.99", "the no-flip policy"), ("-2.01", "breaches")]
)
def test_a_ruling_within_the_rounding_error_is_warned_of(bias, words):
    model, row = switches([1, 2], bias, rounding_error="0.1")
    assert any(words in text for text in xv.certify(model, row, no_flip="f0").warnings)
    model, row = switches([1, 2], bias, rounding_error="0.001")
    assert not xv.certify(model, row, no_flip="f0").warnings


@pytest.mark.parametrize(("width", "expected"), [(1, "kept"), (90, "breached")])
def test_a_row_whose_explanations_are_out_of_reach_is_still_decided(width, expected):
    weights = [random.Random(n).randrange(10**11, 10**12) for n in range(120)]
    model, row = switches(weights, -(sum(weights) // 2))
    result = xv.certify(model, row, no_flip=model.feature_names[:width], timeout=1)
    assert (result.verdict, result.complete, status(result)) == ("inconclusive", False, expected)


def test_a_counted_row_is_decided(monkeypatch):
    monkeypatch.setattr(Case, "checkable", 0)
    result = xv.certify(*crowded(8), no_flip="f0")
    assert (result.counted, result.verdict, status(result)) == (True, "certified", "kept")


def test_a_search_that_is_cut_short_leaves_it_undecided(monkeypatch):
    def give_up(*_):
        raise OutOfBudgetError("the budget ran out")

    monkeypatch.setattr(GeneralSearch, "cxp_within", give_up)
    results = xv.certify(THREE, [{"x": -1, "y": 0.5}], no_flip="y")
    assert (status(results[0]), results[0].no_flip, results.exit_code) == ("undecided", None, 3)


@pytest.mark.parametrize(("name", "answer"), [("income", None), ("debt", 0b10), ("debt", 0b01)])
def test_a_wrong_answer_of_the_engine_is_refuted(monkeypatch, name, answer):
    monkeypatch.setattr(ThresholdSearch, "cxp_within", lambda *_: answer)
    result = xv.certify(MODEL, PERSON, no_flip=name)
    assert (result.verdict, status(result)) == ("refuted", "undecided")


def test_a_record_that_misreports_the_finding_is_refuted(monkeypatch):
    misreport = {"features": ["income"], "flips": False}
    monkeypatch.setattr(NoFlipFinding, "to_dict", lambda _: misreport)
    result = xv.certify(MODEL, PERSON, no_flip="income")
    assert (result.verdict, status(result)) == ("refuted", "undecided")


# Columns that the model never uses.

TABLE = "income,debt,arrears, Sex\n90000,0.2,None,F\n40000,0,Some,M\n"


@pytest.mark.parametrize("flag", ["--forbid", "--no-flip"])
def test_a_column_that_the_model_never_uses_is_kept_with_a_note(flag):
    found = records("certify", MIXED[0], "-", flag, "sex", stdin=TABLE)
    assert [record["policies"][0]["status"] for record in found] == ["kept", "kept"]
    assert "the model never uses the column sex" in found[0]["policies"][0]["detail"]
    slip = cli("certify", MIXED[0], "-", flag, "sexx", stdin=TABLE)
    assert slip.exit_code == 2
    assert "unknown feature 'sexx' (did you mean 'Sex'?)" in slip.stderr


@pytest.mark.parametrize("rows", [[PERSON], iter([PERSON]), pd.DataFrame([PERSON])])
def test_an_unused_column_is_found_in_any_table_and_no_row_is_lost(rows):
    (result,) = xv.certify(MODEL, rows, forbid="sex", no_flip=["sex", "income"])
    assert [ruling["status"] for ruling in result.policies] == ["kept", "breached"]


def test_a_bad_first_row_does_not_hide_the_columns():
    results = xv.certify(MODEL, [{"sex": "F"}, PERSON], forbid="sex")
    assert [result.verdict for result in results] == ["error", "certified"]


GROUPED = document(
    [switch("sex", 1) | {"columns": {"off": "female", "on": "male"}}, real("age_band", 1, 0, 9)]
)
DUMMY = document([real("sex_male", 1, 0, 1)])


@pytest.mark.parametrize(
    ("stored", "row", "name", "message"),
    [
        (GROUPED, {"female": 1, "male": 0, "age_band": 1}, "male", "one-hot column of .* 'sex'"),
        (GROUPED, {"sex": "on", "Sex": "M", "age_band": 1}, "Sex", "did you mean 'sex'"),
        (GROUPED, {"SEX": "on", "age_band": 1}, "SEX", "did you mean 'sex'"),
        (GROUPED, ["on", 1], "age", "unknown feature"),
        (DUMMY, {"sex": "M", "sex_male": 1}, "sex", "'sex_male', which may encode it"),
        *(
            (document([real(made, 1, 0, 1)]), {"sex": "M", made: 1}, "sex", "may encode it")
            for made in ("cat__Sex_male", "C(sex)[T.male]", "sex[T.male]", "sex.male", "sexMale")
        ),
        *(
            (document([real(made, 1, 0, 1)]), {"sex": "M", made: 1}, "sex", "may encode it")
            for made in ("is_sex_male", "isSexMale", "applicant sex", "C(Q('sex'))[T.male]")
        ),
        (document([real("num__age", 1, -3, 3)]), {"age": 30, "num__age": 1}, "age", "may encode"),
        (loan_document(), ROW | {"(sex, role)": "F"}, "(sex, role)", "name its columns"),
        (loan_document(), ROW | {"Burden": "0.02"}, "Burden", "is derived"),
    ],
)
@pytest.mark.parametrize("policy", ["forbid", "no_flip"])
def test_what_the_model_uses_is_never_taken_for_unused(stored, row, name, message, policy):
    model = xv.load_model(stored)
    with pytest.raises(xv.InputError, match=message):
        xv.certify(model, row, **{policy: name})
    claim = {"row": 1, "policies": [{"policy": f"forbid {name}", "status": "kept"}]}
    with pytest.raises(xv.InputError, match=message):
        xv.verify(model, row, claim)


def test_the_note_names_a_feature_that_may_be_made_from_the_column(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(GROUPED))
    done = cli(
        "certify",
        tmp_path / "model.json",
        "-",
        "--forbid",
        "age",
        stdin="sex,age,age_band\non,40,4\n",
    )
    assert done.exit_code == 0
    assert done.stderr.count("never uses the column age") == 1
    assert "does use 'age_band'" in done.stderr


@pytest.mark.parametrize(("made", "is_named"), [("sexmale", True), ("essex", False)])
@pytest.mark.parametrize("policy", ["forbid", "no-flip"])
def test_a_mere_prefix_is_kept_and_named(caplog, made, is_named, policy):
    model, row = xv.load_model(document([real(made, 1, 0, 1)])), {"sex": "M", made: 1}
    xv.certify(model, row, **{policy.replace("-", "_"): "sex"})
    assert (f"does use '{made}'" in caplog.text) == is_named
    claim = {"row": 1, "policies": [{"policy": f"{policy} sex", "status": "kept"}]}
    (result,) = xv.verify(model, row, claim)
    assert result.certified and (f"does use '{made}'" in str(result)) == is_named


# verify.


def verdict(model, row, **keys):
    (result,) = xv.verify(model, row, {"row": 1, **keys})
    return result.verdict


@pytest.mark.parametrize(
    ("policy", "true"),
    [
        ("no-flip debt", "kept"),
        ("no-flip debt,sex", "kept"),
        ("no-flip debt,arrears", "breached"),
        ("forbid sex", "kept"),
    ],
)
def test_verify_rules_on_the_policies_by_itself(policy, true):
    for stated in ("kept", "breached"):
        found = verdict(MODEL, PERSON, policies=[{"policy": policy, "status": stated}])
        assert found == ("certified" if stated == true else "refuted")


@pytest.mark.parametrize("policy", ["no-flip", "no-flip dept", 'no-flip "debt'])
@pytest.mark.parametrize("stated", ["kept", "undecided"])
def test_verify_refuses_a_policy_that_names_nothing_known(policy, stated):
    with pytest.raises(xv.InputError, match=r"names no feature|did you mean 'debt'|as CSV"):
        verdict(
            MODEL, PERSON, necessary=["income"], policies=[{"policy": policy, "status": stated}]
        )


def test_a_name_with_a_comma_is_read_back():
    model = xv.load_model(document([switch(name, 1) for name in ("a", "b", 'a,"b"')], "-1.5"))
    result = xv.certify(model, ["on"] * 3, no_flip='a,"b"')
    assert verdict(model, ["on"] * 3, policies=result.policies) == "certified"


def test_verify_holds_a_stated_change_to_its_derived_cells():
    model = xv.load_model(loan_document(bias="-13.5"))
    true = xv.certify(model, ROW, no_flip="debt").no_flip.to_dict()
    assert verdict(model, ROW, no_flip=true) == "certified"
    for false in ({"derived": {"burden": "0.02"}}, {"derived": {}}, {"changes": {"debt": "12"}}):
        assert verdict(model, ROW, no_flip=true | false) == "refuted"


def test_a_dropped_column_is_told_of_if_the_model_has_one_named_after_it(caplog):
    dropped = {"name": "sex", "kind": "categorical", "weights": {"M": 0}, "other": 0, "missing": 0}
    model = xv.load_model(document([dropped, real("sex_male", 1, 0, 1)]))
    xv.certify(model, [{"sex": "M", "sex_male": 1}], no_flip="sex")
    assert "The model does use 'sex_male'" in caplog.text

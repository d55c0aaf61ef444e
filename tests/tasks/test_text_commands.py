"""Every question, asked of a model with text."""

import csv
import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from documents import PHRASES, WORDS, text_model
from support import cli, real, records, refusal

import xlcverify as xv
from xlcverify.model.text.tokenising import Tokenising
from xlcverify.tasks import text_actions

MODEL = text_model(WORDS)
OF_PHRASES = text_model(PHRASES, bias="-1", classes=("dull", "fine"), ngrams=[1, 2])
SPAM = 'FREE prize, "free" lunch now'
ROWS = [SPAM, "lunch now", "", "prize\r\nnow"]


@pytest.fixture
def files(tmp_path):
    xv.save_model(MODEL, tmp_path / "model.json")
    with (tmp_path / "rows.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([["text"], *([row] for row in ROWS)])
    return tmp_path / "model.json", tmp_path / "rows.csv"


def test_an_axp_names_only_words_that_are_there():
    result = xv.explain(MODEL, SPAM)
    assert result.certified
    assert result.conditions == {"free": "free >= 2"}
    assert "words can only be deleted" in str(result)


@pytest.mark.parametrize(
    "command",
    [
        ["explain"],
        ["explain", "--kind", "cxp", "--all"],
        ["explain", "--inflate"],
        ["explain", "--summary"],
        ["explain", "--actionable", "--immutable", "absent,now"],
        ["ffa"],
        ["paxp", "--delta", "0.8"],
        ["precision", "--features", "prize,absent"],
        ["certify", "--delta", "0.8", "--forbid", "absent"],
    ],
)
def test_each_command_states_the_domain_and_verify_confirms_it(command, files, tmp_path):
    found = records(command[0], *files, *command[1:])
    assert [record["prediction"] for record in found] == ["spam", "ham", "ham", "spam"]
    assert {(r["verdict"], r["text_domain"]) for r in found} == {("certified", "deletions")}
    assert all("absent" not in record.get("ffa", ()) for record in found)
    claims = tmp_path / "claims.jsonl"
    claims.write_text("".join(json.dumps(record) + "\n" for record in found))
    assert {record["verdict"] for record in records("verify", *files, claims)} == {"certified"}


def test_a_precision_is_over_the_counts_that_deletion_leaves():
    # Of free 0 to 2, lunch 0 or 1 and now 0 or 1, only the two without free and with lunch are ham.
    assert xv.precision(MODEL, SPAM, ["prize"]).precision_exact == Fraction(10, 12)


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        tuple(ROWS),
        np.array(ROWS),
        pd.Series(ROWS),
        pd.DataFrame({"Text": ROWS}),
        {"text": ROWS},
    ],
)
def test_tables_of_documents(rows):
    assert [r.prediction for r in xv.explain(MODEL, rows)] == ["spam", "ham", "ham", "spam"]


def test_one_document_and_a_path(files):
    for row in (SPAM, {"text": SPAM}, pd.DataFrame({"id": [1], "text": [SPAM]}).iloc[0]):
        assert xv.explain(MODEL, row).prediction == "spam"
    assert len(xv.explain(MODEL, str(files[1]))) == len(xv.explain(MODEL, iter(ROWS))) == 4
    assert list(xv.iter_explanations(MODEL, "prize now")) == [("prize",)]


def test_a_cell_that_is_no_text_is_an_error():
    errors = [result.error for result in xv.explain(MODEL, pd.Series([None, 7, b"free"]))]
    assert ["missing" in errors[0], "int" in errors[1], "bytes" in errors[2]] == [True] * 3


def test_words_that_a_table_would_call_missing_are_documents(tmp_path):
    (tmp_path / "rows.csv").write_text('text\nnull\n" said, ""hi"""\n  no\n')
    model = text_model({"null": "2", " n": "2"}, analyzer="char", ngrams=[2, 4])
    found = xv.explain(model, tmp_path / "rows.csv")
    assert [result.prediction for result in found] == ["spam", "ham", "spam"]


def test_a_document_that_may_not_be_what_was_meant_has_a_warning():
    model = text_model({"caf\u00e9": "2", "free": "1"})
    plain, decomposed, unknown = xv.explain(model, ["caf\u00e9 free", "cafe\u0301 free", "```"])
    assert (plain.prediction, plain.warnings) == ("spam", ())
    assert decomposed.prediction == "ham"
    assert "NFC" in decomposed.warnings[0]
    assert "no term that the model knows" in unknown.warnings[0]


def test_a_change_says_what_to_delete():
    result = xv.reasons(MODEL, "free free free lunch, lunch", wording={"free": "Offers a gift"})
    assert result.action.edited == {"text": "free lunch, lunch"}
    assert 'delete 2 of the 3 "free"' in str(result)
    assert result.reasons[0].text == "Offers a gift"


def test_a_deletion_counts_the_phrases_that_it_forms_and_breaks():
    formed = xv.reasons(OF_PHRASES, "not very good")
    assert (formed.certified, formed.prediction, formed.text_domain) == (
        True,
        "fine",
        "lower counts",
    )
    assert (formed.action.deleted, formed.action.edited) == (
        {"text": ("very",)},
        {"text": "not good"},
    )
    broken = xv.explain(OF_PHRASES, "not good", actionable=True)
    assert (broken.certified, broken.complete) == (True, False)
    assert broken.action.deleted == {"text": ("not",)}
    kept = xv.reasons(OF_PHRASES, "not very good", immutable=["not good"])
    assert kept.action.deleted == {"text": ("good",)}
    none = xv.explain(OF_PHRASES, "bad", actionable=True)
    assert (none.action.outcome, none.complete, none.verdict) == (
        "undecided",
        False,
        "inconclusive",
    )
    assert xv.verify(OF_PHRASES, ["not good"], broken).certified
    assert xv.verify(OF_PHRASES, ["bad"], none).certified


def test_where_deleting_a_word_makes_another_the_change_is_still_real():
    model = text_model({"aa": "2", "bb": "3", "cc": "1"}, bias="-2.5", pattern=r"\b\w\w")
    result = xv.reasons(model, "aabb cc")
    assert result.certified
    assert xv.explain(model, result.action.edited).prediction != result.prediction


@pytest.mark.parametrize(
    "action",
    [
        {"outcome": "deletion", "deleted": {"text": ["film"]}, "edited": {"text": "not good"}},
        {"outcome": "deletion", "deleted": {"text": ["film"]}, "edited": {"text": "good"}},
        {"outcome": "deletion", "deleted": {"text": ["not"]}, "edited": {"text": "good film!"}},
        {"changes": {"not good": "0"}, "edited": {"text": "good film"}, "immutable": ["not good"]},
        {"changes": {"not good": "0"}, "edited": {"text": "good"}},
    ],
)
def test_a_false_edit_is_refuted(action):
    (result,) = xv.verify(OF_PHRASES, ["not good film"], {"row": 1, "action": action})
    assert result.verdict == "refuted"


def test_a_claim_about_another_domain_is_refused():
    claim = xv.explain(MODEL, SPAM).to_dict() | {"text_domain": "any counts"}
    with pytest.raises(xv.InputError, match="not this model's domain"):
        xv.verify(MODEL, [SPAM], claim)


def test_a_misread_document_is_refuted(monkeypatch):
    monkeypatch.setattr(Tokenising, "prepared", lambda _, document: document)
    result = xv.explain(MODEL, SPAM)
    assert result.verdict == "refuted"
    assert "misread" in result.obligations[0].detail


def test_an_edit_that_is_not_the_change_is_refuted(monkeypatch):
    monkeypatch.setattr(
        text_actions, "_with_edits", lambda _, a: replace(a, edited={"text": "now"})
    )
    assert xv.reasons(MODEL, SPAM).verdict == "refuted"


def test_options_name_words(files):
    assert "did you mean 'prize'" in refusal("certify", *files, "--forbid", "prizes")
    assert cli("certify", *files, "--forbid", "prize").exit_code == 1
    assert "takes no distribution table" in refusal("paxp", *files, "--distribution", files[1])


def test_beside_other_columns_a_term_names_its_own():
    model = text_model(WORDS, others=[real("links", "1", "0", "5")])
    result = xv.explain(model, {"text": "free", "links": 9}, all=True)
    assert result.certified
    assert set(result.explanations) == {("links",), ("text: free",)}
    assert result.bounds == {"links": ("0", "9")}


def test_show_and_export(files, tmp_path):
    shown = cli("show", files[0]).stdout
    assert "Domain: words can only be deleted" in shown
    assert r"matches of (?u)\b\w\w+\b" in shown
    assert cli("ffa", *files, "--export", tmp_path / "ffa.csv").exit_code == 0
    table = pd.read_csv(tmp_path / "ffa.csv")
    assert table["ffa"][3] == "prize: 1"
    assert "words can only be deleted" in table["notes"][0]


def test_compare_takes_attributions_over_the_whole_vocabulary():
    reference = xv.ffa(MODEL, ["prize now", "free lunch now"])
    same = [dict.fromkeys(WORDS, 0) | dict(result.ffa) for result in reference]
    assert [row["error"] for row in xv.compare(reference, same).rows] == [0, 0]
    assert [row["error"] for row in xv.compare(reference, reference).rows] == [0, 0]
    top_words = [{"prize": 2.0}, {"absent": 1.0}]
    assert [row["error"] for row in xv.compare(reference, top_words).rows] == [0, 3]


def test_workers_and_resuming(tmp_path):
    def stopping():
        yield from ROWS[:2]
        raise KeyboardInterrupt

    for function in (xv.certify, xv.reasons):
        folder = tmp_path / function.__name__
        with pytest.raises(KeyboardInterrupt):
            function(MODEL, stopping(), output=folder)
        resumed = function(MODEL, ROWS, output=folder, resume=True)
        assert list(map(str, resumed)) == list(map(str, function(MODEL, ROWS)))
    assert xv.explain(MODEL, ROWS, jobs=2).certified

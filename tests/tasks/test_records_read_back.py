"""No record is certified unless each of its keys is what the oracles upheld."""

import copy
import json
import subprocess
import sys

import linked_models
import pytest
from support import ROOT, case, document, real

import xlcverify as xv
from xlcverify.claims.statements import Claim
from xlcverify.formats.tables.wording import Wording
from xlcverify.model.rows import RawRow
from xlcverify.oracles.confirm import CHECKS
from xlcverify.oracles.record import NO_CLAIM
from xlcverify.tasks.case import Case
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import Settings

sys.path.insert(0, str(ROOT / "fuzz"))
import plant

MODEL, ROWS = case("mixed")
MIXED = xv.load_model(MODEL)
ROW = {"income": 20000, "debt": 1.5, "arrears": "Some", "key": "A7"}  # Its debt widens the bounds.
LINES = [real("x", 0, 0, 4) | {"weight": [0, 1, 2]}, real("y", 0, 0, 4) | {"weight": [2, 1, 0]}]
THREE = xv.load_model(document(LINES, [0, 1, 0], "abc"))
WORDING = {name: (name[:2], f"About {name}") for name in MIXED.feature_names}
QUESTIONS = {
    "one AXp": lambda: xv.explain(MIXED, ROW, id_column="key"),
    "all CXps": lambda: xv.explain(MIXED, ROW, kind="cxp", all=True),
    "a summary": lambda: xv.explain(MIXED, ROW, summary=True),
    "widened rules": lambda: xv.explain(MIXED, ROW, all=True, inflate=True),
    "a change": lambda: xv.explain(MIXED, ROW, immutable=["arrears"], rise_only=["income"]),
    "FFA": lambda: xv.ffa(MIXED, ROW),
    "a PAXp": lambda: xv.certify(MIXED, ROW, delta=0.6, distribution=ROWS),
    "reasons": lambda: xv.reasons(MIXED, ROW, top=1, reference=ROWS, wording=WORDING),
    "reasons by FFA": lambda: xv.reasons(MIXED, ROW, rank="ffa"),
    "several classes": lambda: xv.certify(THREE, [4, 0]),
    "versus": lambda: xv.certify(THREE, [4, 0], versus="a"),
}
WEAKER = {"complete": False, "minimal": "subset", "precision_exact": None}


def edits(value):
    """Each version of a JSON value in which one part is another."""
    if isinstance(value, dict):
        for key in value:
            yield from (value | {key: other} for other in edits(value[key]))
        yield value | {"debt ": "1"}
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from ([*value[:place], other, *value[place + 1 :]] for other in edits(item))
        yield value[1:] if value else ["debt"]
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield value + 1
    else:
        yield {"axp": "cxp", "cxp": "axp"}.get(value, "7" if value is None else f"{value}7")


@pytest.mark.parametrize("question", QUESTIONS)
def test_any_edit_to_a_record_is_objected_to(question, monkeypatch):
    seen, honest = [], Case.objection_to
    monkeypatch.setattr(Case, "objection_to", lambda *given: seen.append(given) or honest(*given))
    assert QUESTIONS[question]().certified
    ((its_case, record),) = seen
    for key in record.keys() - NO_CLAIM:
        versions = [[2, 2], [0, 0]] if key == "precision" else edits(copy.deepcopy(record[key]))
        for other in versions:
            if (key, other) not in WEAKER.items():
                assert honest(its_case, record | {key: other}), (key, other)
    for key in record.keys() & {"id", "versus", "bounds", "distribution", "distribution_sha256"}:
        assert honest(its_case, {k: v for k, v in record.items() if k != key}), key
    assert honest(its_case, record | {"new key": 1}).counterexample == {"key": "new key"}


def test_an_objection_reaches_a_certificates_paxp(monkeypatch):
    monkeypatch.setattr(xv.Certificate, "_fields", lambda _: {"count": "99"})
    result = xv.certify(MIXED, ROW, delta=0.6)
    assert (result.verdict, result.paxp.verdict) == ("refuted", "refuted")


def test_a_reason_in_another_features_words_is_not_certified(monkeypatch):
    monkeypatch.setattr(Wording, "of", lambda *_: WORDING["arrears"])
    assert xv.reasons(MIXED, ROW, wording=WORDING).verdict == "refuted"


def test_values_under_the_wrong_names_are_not_certified():
    model = xv.load_model(MODEL)
    vars(model)["feature_names"] = model.feature_names[::-1]
    result = Job(model, Ffa(), Settings())(RawRow(1, [90000, 0.2, "None"], "row 1"))
    assert result.verdict == "refuted"


def test_every_kind_of_claim_has_a_check():
    kinds = Claim.__subclasses__()
    assert {*kinds, *(special for kind in kinds for special in kind.__subclasses__())} == set(
        CHECKS
    )


COMMANDS = """
import sys
from click.testing import CliRunner
from xlcverify.cli.main import group
for line in sys.argv[3:]:
    command, *options = line.split()
    print(CliRunner().invoke(group, [command, *sys.argv[1:3], "--json", *options]).stdout, end="")
"""
ASKED = ["certify --delta 0.8", "explain --summary", "explain --kind cxp", "reasons --top 1"]
AFTER_THE_ORACLES = [
    name
    for name, fault in plant.BUGS.items()
    if fault["file"].startswith(("tasks/", "results/")) and "/verify/" not in fault["file"]
]


def records_from(folder, files):
    command = [sys.executable, "-c", COMMANDS, *files, *ASKED]
    return [*map(json.loads, subprocess.check_output(command, cwd=folder).splitlines())]


def files_that_show(name, folder):
    """For derived columns the corpus has only a seed, from which the fuzzer draws its own model."""
    if plant.BUGS[name]["file"] != "tasks/dependence.py":
        return [ROOT / "fuzz" / "corpus" / name / file for file in ("model.json", "rows.csv")]
    (folder / "model.json").write_text(json.dumps(linked_models.loan_document()))
    # Only the sources of the derived column can raise this score.
    row = {"low": "600", "sex": "M", "high": "640", "role": "Husband", "debt": "20"}
    (folder / "rows.csv").write_text(f"{','.join(row)}\n{','.join(row.values())}\n")
    return [folder / "model.json", folder / "rows.csv"]


@pytest.mark.long
@pytest.mark.parametrize("name", AFTER_THE_ORACLES)
def test_a_fault_in_a_task_or_a_result_is_never_certified(name, tmp_path):
    files = files_that_show(name, tmp_path)
    with plant.planted(name) as folder:
        pairs = zip(records_from(folder, files), records_from(ROOT, files), strict=True)
        verdicts = [faulty["verdict"] for faulty, honest in pairs if faulty != honest]
    assert verdicts
    assert "certified" not in verdicts

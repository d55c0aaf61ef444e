"""With a fault planted in ``model/``, no wrong record ends as ``certified``."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from support import ROOT, document, real

import xlcverify as xv
from xlcverify.model import rows, versus

sys.path.insert(0, str(ROOT / "fuzz"))
import plant

IN_THE_MODEL = [name for name, fault in plant.BUGS.items() if fault["file"].startswith("model/")]
ALWAYS_RUN = {"halved-interval", "rival-ties", "split-inclusive"}

# Each row is a command of its own, so that a crash on one hides nothing about the next.
RUNNER = """
import json, sys
from click.testing import CliRunner
from xlcverify.cli.main import group
for arguments in json.load(sys.stdin):
    print(CliRunner().invoke(group, [*arguments, "--json"]).stdout.strip() or "{}")
"""
QUESTIONS = [
    "certify",
    "explain",
    "explain --smallest",
    "explain --kind cxp",
    "explain --all --inflate",
    "explain --actionable",
    "paxp --delta 0.8",
]


# The corpus case of a fault in text or in a link only seeds a model that has one.
PHRASES = {
    "name": "text",
    "kind": "text",
    "strip_accents": "unicode",
    "stop_words": ["the"],
    "ngrams": [1, 2],
    "weights": {"cafe": 2, "free lunch": 2},
}
PAIR = [real("a", 1, 0, 2), real("b", 2, 0, 2)]
LINK = {"columns": ["a", "b"], "combinations": [["0", "2"], ["1", "1"], ["2", "0"]]}
SEEDED = {
    "text-": (document([PHRASES], -1) | {"version": 3}, "text\ncafé\nfree the lunch\n"),
    "link-": (document(PAIR, -2.5) | {"version": 3, "links": [LINK]}, "a,b\n0,2\n2,0\n"),
}


def files_for(name, folder):
    for prefix, (model, table) in SEEDED.items():
        if name.startswith(prefix):
            (folder / "model.json").write_text(json.dumps(model), "utf-8")
            (folder / "rows.csv").write_text(table, "utf-8")
            return [folder / "model.json", folder / "rows.csv"]
    return [ROOT / "fuzz" / "corpus" / name / file for file in ("model.json", "rows.csv")]


def commands_for(model_file, rows_file):
    classes = xv.load_model(model_file).classes
    rivals = [[], *(["--versus", label] for label in classes if len(classes) > 2)]
    numbers = range(1, len(rows_file.read_text("utf-8").splitlines()))
    return [
        [command, str(model_file), str(rows_file), "--rows", str(row), *options, *rival]
        for command, *options in map(str.split, QUESTIONS)
        for row in numbers
        for rival in rivals
    ]


def records_from(folder, commands):
    """An empty record stands for a command that was refused, or crashed."""
    output = subprocess.check_output(
        [sys.executable, "-c", RUNNER], cwd=folder, input=json.dumps(commands), text=True
    )
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.long
@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in ALWAYS_RUN else pytest.mark.long) for n in IN_THE_MODEL],
)
def test_a_record_is_the_same_or_true_all_the_same_or_not_certified(name, tmp_path):
    files = files_for(name, tmp_path)
    commands = commands_for(*files)
    with plant.planted(name) as folder:
        faulty_records = records_from(folder, commands)
    stopped = 0
    for faulty, honest in zip(faulty_records, records_from(ROOT, commands), strict=True):
        if faulty.get("verdict") != "certified":
            stopped += honest.get("verdict") == "certified"
        elif faulty != honest:
            assert xv.verify(xv.load_model(files[0]), files[1], [faulty]).certified, faulty
    assert stopped


# Campaigns make no model with a rounding error, so its faults are planted here.
LINE = real("x", 0, 0, 1) | {"weight": [0, 1, 0]}
ROUNDED = document([LINE], [0, -0.5, -9], "abc", rounding_error="0.01")


def change_against_a_rival():
    return xv.explain(xv.load_model(ROUNDED), [3], versus="a", actionable=True, step="0.01")


def test_a_rounding_error_that_does_not_grow_with_the_bounds_is_not_certified(monkeypatch):
    assert change_against_a_rival().certified
    monkeypatch.setattr(rows, "with_scores", lambda model, scores: replace(model, scores=scores))
    assert change_against_a_rival().verdict == "refuted"


def test_a_rounding_error_that_is_not_doubled_against_a_rival_is_not_certified(monkeypatch):
    honest = versus.versus_model

    def undoubled(model, winner, rival):
        return replace(honest(model, winner, rival), rounding_error=model.rounding_error)

    monkeypatch.setattr(versus, "versus_model", undoubled)
    assert change_against_a_rival().verdict == "refuted"

"""No output replaces an input or another output, and --overwrite removes only a bundle."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from support import case, cli, refusal

import xlcverify as xv
from xlcverify.cli.main import group
from xlcverify.cli.paths import PathType

COMMAND = [sys.executable, "-m", "xlcverify"]
FILES = ("model.json", "rows.csv")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in case("mixed"):
        shutil.copy(source, tmp_path)
    shutil.copy("rows.csv", "table.csv")


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def harmless_refusal(*arguments):
    before = everything()
    message = refusal(*arguments)
    assert everything() == before
    return message


def through_symlink(name):
    Path("alias.csv").symlink_to(name)
    return "alias.csv"


def through_hard_link(name):
    Path("alias.csv").hardlink_to(name)
    return "alias.csv"


def through_linked_folder(name):
    Path("here").symlink_to(".")
    return f"here/{name}"


def through_absent_folder(name):
    return f"absent/../{name}"


ROUTES = [str, through_symlink, through_hard_link, through_linked_folder, through_absent_folder]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("output", ["--export", "--junit"])
@pytest.mark.parametrize(
    "command",
    [
        "certify model.json table.csv",
        "certify table.csv rows.csv",
        "certify model.json rows.csv --delta 0.9 --distribution table.csv",
        "certify model.json rows.csv --xmap table.csv",
        "reasons model.json rows.csv --reference table.csv",
        "reasons model.json rows.csv --wording table.csv",
        "verify model.json rows.csv table.csv",
        "verify model.json rows.csv claims.jsonl --distribution table.csv",
    ],
)
def test_no_output_replaces_an_input(command, output, route):
    assert "also an input" in harmless_refusal(*command.split(), output, route("table.csv"))


@pytest.mark.parametrize("command", ["paxp", "precision"])
def test_an_export_does_not_replace_the_distribution(command):
    options = ("--distribution", "table.csv", "--export", "table.csv")
    assert "also an input" in harmless_refusal(command, *FILES, *options)


@pytest.mark.parametrize("route", ROUTES)
def test_an_imported_model_does_not_replace_its_source(route):
    command = ("import", "table.csv", "--cutoff", "1", "-o", route("table.csv"))
    assert "also an input" in harmless_refusal(*command)


def test_the_map_beside_a_model_is_an_input():
    Path("m.cnbc").write_text("a model")
    Path("m.xmap").write_text("its names")
    assert "also an input" in harmless_refusal("certify", "m.cnbc", "rows.csv", "--junit", "m.xmap")


@pytest.mark.parametrize("rows", ["-", "/dev/stdin"])
def test_a_file_redirected_to_standard_input_is_an_input(rows):
    before = everything()
    with Path("table.csv").open() as table:
        command = [*COMMAND, "explain", "model.json", rows, "--export", "table.csv"]
        done = subprocess.run(command, stdin=table, capture_output=True, text=True)
    assert (done.returncode, "also an input" in done.stderr) == (2, True)
    assert everything() == before


def test_a_file_that_takes_standard_output_is_an_output():
    with Path("out.csv").open("w") as out:
        command = [*COMMAND, "explain", *FILES, "--export", "out.csv"]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "another output (standard output)" in done.stderr) == (2, True)


@pytest.mark.parametrize("route", [r for r in ROUTES if r is not through_hard_link])
def test_two_outputs_that_do_not_exist_yet_are_kept_apart(route):
    options = ("--export", "out.csv", "--junit", route("out.csv"))
    assert "another output" in harmless_refusal("certify", *FILES, *options)


def test_a_device_may_take_an_output():
    Path("null.csv").symlink_to(os.devnull)
    assert cli("certify", *FILES, "--export", "null.csv", "--junit", os.devnull).exit_code == 0


def test_a_report_is_written_through_a_link_to_an_earlier_one():
    Path("real.xml").write_text("earlier")
    Path("link.xml").symlink_to("real.xml")
    assert cli("certify", *FILES, "--junit", "link.xml").exit_code == 0
    assert "<testsuites>" in Path("real.xml").read_text()


@pytest.mark.parametrize(
    "options",
    [
        ("--campaign", "campaign.toml", "--junit", "campaign.toml"),
        ("--campaign", "itself.toml"),
        ("--campaign", "campaign.toml", "-o", "campaign.toml"),
        ("--replay", "saved", "--junit", "saved/ffa-0123abcd/rows.csv"),
        ("--cases", "1", "-o", "saved", "--junit", "saved/ffa-0123abcd/rows.csv"),
        ("--cases", "1", "-o", "new", "--junit", "new"),
        ("--target", "mine:explain", "--junit", "mine.py"),
        ("--target", "python mine.py {model} {rows}", "--junit", "mine.py"),
    ],
)
def test_a_campaign_keeps_its_inputs(options):
    Path("campaign.toml").write_text("cases = 1\n")
    Path("itself.toml").write_text('cases = 1\njunit = "itself.toml"\n')
    Path("mine.py").write_text("explain = print\n")
    shutil.copytree(Path(case("mixed")[0]).parent, "saved/ffa-0123abcd")
    message = harmless_refusal("fuzz", *options)
    assert any(cause in message for cause in ("an input", "another output", "may write"))


def test_every_path_of_a_command_that_writes_has_a_path_type():
    context = click.Context(group)
    for name in set(group.list_commands(context)) - {"recheck"}:
        for parameter in group.get_command(context, name).params:
            is_argument = isinstance(parameter, click.Argument)
            if is_argument or parameter.metavar in ("FILE", "TABLE", "DIR", "BUNDLE"):
                assert isinstance(parameter.type, PathType), (name, parameter.name)


@pytest.fixture
def bundle():
    assert cli("certify", *FILES, "-o", "B", "--export-proofs").exit_code == 0
    return Path("B")


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("command", ["certify", "reasons"])
def test_an_input_inside_the_bundle_is_not_overwritten(bundle, command, route):
    arguments = (command, route("B/model.json"), "rows.csv", "-o", "B", "--overwrite")
    assert "is an input, and lies in the bundle's folder" in harmless_refusal(*arguments)


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        (xv.certify, "rows"),
        (xv.reasons, "rows"),
        (xv.reasons, "reference"),
        (xv.reasons, "distribution"),
    ],
)
def test_python_callers_keep_inputs_inside_the_bundle_too(bundle, function, argument):
    shutil.copy("rows.csv", "B/rows.jsonl")
    before = everything()
    arguments = {"rows": "rows.csv", argument: "B/rows.jsonl"}
    with pytest.raises(xv.InputError, match="is an input"):
        function(xv.load_model("model.json"), **arguments, output="B", overwrite=True)
    assert everything() == before


def test_a_model_loaded_from_the_bundle_outlives_a_failed_overwrite(bundle):
    before = (bundle / "model.json").read_bytes()
    model = xv.load_model(bundle / "model.json")
    with pytest.raises(xv.InputError):
        xv.certify(model, ["?"] * len(model.feature_names), output=bundle, overwrite=True)
    assert (bundle / "model.json").read_bytes() == before


@pytest.mark.parametrize("route", [str, through_symlink, through_absent_folder])
@pytest.mark.parametrize("output", ["--export", "--junit"])
def test_an_output_inside_a_new_bundle_is_refused_before_any_work(output, route):
    message = harmless_refusal("certify", *FILES, "-o", "B", output, route("B/out.csv"))
    assert "lies in the bundle's folder" in message


@pytest.mark.parametrize(
    "options",
    [("--export", "out.txt"), ("--export", "absent/out.csv"), ("--junit", "absent/out.xml")],
)
def test_an_output_that_cannot_be_written_does_not_cost_the_old_bundle(bundle, options):
    assert options[1] in harmless_refusal("certify", *FILES, "-o", "B", "--overwrite", *options)


def test_an_output_may_go_beside_a_bundle_in_a_folder_that_the_run_makes():
    assert cli("certify", *FILES, "-o", "out/B", "--junit", "out/junit.xml").exit_code == 0
    assert Path("out/junit.xml").exists()


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
@pytest.mark.parametrize("marker", ["manifest.json", "unfinished.json"])
@pytest.mark.parametrize("text", ['{"name": "my site", "files": {"check.py": ""}}', "[", "[]"])
def test_a_folder_that_only_looks_like_a_bundle_is_left_alone(flag, marker, text):
    Path("site/proofs").mkdir(parents=True)
    Path("site", marker).write_text(text)
    Path("site/check.py").write_text("mine")
    Path("site/proofs/thesis.tex").write_text("mine")
    assert "not a bundle's" in harmless_refusal("certify", *FILES, "-o", "site", flag)


@pytest.mark.parametrize(
    "name", ["proofs/notes.txt", "proofs/row-99.smt2", "reference.json", "unfinished.json"]
)
def test_a_file_that_the_manifest_does_not_list_blocks_overwriting(bundle, name):
    (bundle / name).write_text("mine")
    assert name in harmless_refusal("certify", *FILES, "-o", "B", "--overwrite")


@pytest.mark.parametrize("name", ["proofs", "report.html"])
def test_a_link_in_a_bundle_blocks_overwriting(bundle, name):
    (bundle / name).rename("moved")
    (bundle / name).symlink_to("../moved")
    assert name in harmless_refusal("certify", *FILES, "-o", "B", "--overwrite")


def test_what_file_managers_leave_neither_blocks_nor_enters_the_manifest(bundle):
    manifest = (bundle / "manifest.json").read_bytes()
    names = (".DS_Store", "Thumbs.db", "desktop.ini", "._report.html")
    clutter = [folder / name for folder in (bundle, bundle / "proofs") for name in names]
    for path in clutter:
        path.write_text("view settings")
    assert cli("certify", *FILES, "-o", "B", "--overwrite", "--export-proofs").exit_code == 0
    assert (bundle / "manifest.json").read_bytes() == manifest
    assert all(path.exists() for path in clutter)
    assert xv.recheck(bundle).certified


def test_a_second_run_is_locked_out_and_a_stray_file_stays_out_of_the_manifest():
    model = xv.load_model("model.json")
    header, *lines = (line.split(",") for line in Path("rows.csv").read_text().splitlines())
    row = dict(zip(header, lines[0], strict=True))

    def rows():
        yield row
        for flag in ("--overwrite", "--resume"):
            assert "another run is writing" in harmless_refusal("certify", *FILES, "-o", "B", flag)
        Path("B/notes.txt").write_text("mine")
        yield row

    assert xv.certify(model, rows(), output="B").certified
    listed = json.loads(Path("B/manifest.json").read_text())["files"]
    assert {path.name for path in Path("B").iterdir()} == {*listed, "manifest.json", "notes.txt"}
    assert "notes.txt" not in listed
    assert xv.recheck("B").certified


def test_a_bundle_does_not_replace_the_file_that_its_model_was_loaded_from(bundle):
    before, model = everything(), xv.load_model(bundle / "model.json", bounds={"debt": (0, 2)})
    with pytest.raises(xv.InputError, match="is an input, and lies in the bundle's folder"):
        xv.certify(model, "rows.csv", output=bundle, overwrite=True)
    assert everything() == before

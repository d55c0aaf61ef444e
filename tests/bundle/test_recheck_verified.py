"""How `recheck --verified` joins two verdicts. A script stands in for the Lean program."""

import sys

import pytest
from support import case, cli

import xlcverify as xv
from xlcverify.bundle import verified

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(verified, "BUILT_IN_A_CLONE", tmp_path / "absent")
    assert cli("certify", *case("mixed"), "-o", tmp_path / "bundle").exit_code == 0
    return tmp_path / "bundle"


def stand_in(bundle, script, shell="/bin/sh"):
    program = bundle.parent / "bin" / verified.PROGRAM
    program.write_text(f"#!{shell}\n{script}\n")
    program.chmod(0o755)


def test_without_the_program_it_says_how_to_build_it(bundle):
    done = cli("recheck", bundle, "--verified")
    assert done.exit_code == 3
    assert "make proofs" in done.stdout
    assert done.stdout.endswith("\nNOT ACCEPTED by the verified checker\n")
    assert "\nACCEPTED" not in done.stdout
    assert xv.recheck(bundle).certified


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("echo 'ACCEPTED: all'", 0),
        ("echo 'NOT ACCEPTED: 1 false'; exit 1", 1),
        ("echo 'NOT ACCEPTED: 1 malformed'; exit 2", 2),
        ("echo 'NOT ACCEPTED: 1 unconfirmed'; exit 3", 3),
        ("exit 0", 3),
        ("echo 'NOT ACCEPTED: 1 false'", 3),
        ("echo 'ACCEPTED: all'; exit 1", 3),
        ("echo 'ACCEPTED: all'; kill -9 $$", 3),
        ("echo 'INTERNAL PANIC: out of memory' >&2; exit 1", 3),
    ],
)
def test_only_a_verdict_with_its_own_exit_code_counts(bundle, script, code):
    stand_in(bundle, script)
    assert xv.recheck(bundle, verified=True).exit_code == code


def test_a_program_that_cannot_start_confirms_nothing(bundle):
    stand_in(bundle, "", shell="/no/such/shell")
    outcome = xv.recheck(bundle, verified=True)
    assert outcome.exit_code == 3
    assert "could not be started" in outcome.text


def test_the_verified_checker_cannot_overrule_check_py(bundle):
    stand_in(bundle, "echo 'ACCEPTED: all'")
    outcome = xv.recheck(bundle, model=case("tie")[0], verified=True)
    assert outcome.exit_code == 1
    assert outcome.text.endswith("\nNOT ACCEPTED by check.py")


def test_the_folder_and_the_effort_are_passed_on(bundle, monkeypatch):
    stand_in(bundle, 'echo "[$1] [$2] [$3]"')
    monkeypatch.chdir(bundle.parent)
    folder = bundle.rename(bundle.parent / "--help me")
    assert f"[{folder}] [--effort] [7]" in xv.recheck("--help me", verified=True, effort=7).text

"""A fault in the proved code breaks the build, and the fuzzer finds one in the unproved reader."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

pytestmark = pytest.mark.lean

PROOF_BREAKERS = {
    "the checker's tie rule": ("Gaps", "else lead > loss", "else lead ≥ loss"),
    "the specification's tie rule": ("Spec", "model.score point > 0", "model.score point ≥ 0"),
    "ties in whole units": ("Units", "then lead + 1 else lead", "then lead else lead"),
    "no test of minimality": (
        "Goals",
        "goal ≤ sum && set.all fun i => sum < goal + gap i",
        "goal ≤ sum",
    ),
    "minimality is not asked": (
        "Listed",
        " && isMinimal gap goal set)",
        " && goal ≤ total gap set)",
    ),
    "half of the tree": ("Tree", "bit i) released &&", "bit i) released ||"),
    "any order of gaps": ("Recount", "(order.map gap).Pairwise (· ≥ ·)", "true"),
    "digits that carry": ("Recount", "let base := count + 1", "let base := count"),
    "a code is overlooked": ("Terms", "special.all (fun", "special.any (fun"),
    "an end is moved too far": ("Grids", "(x / step).ceil * step", "((x / step).ceil + 1) * step"),
    "a checker that accepts nothing": (
        "Worst",
        "feature.candidates.minOn?",
        "(feature.candidates.take 0).minOn?",
    ),
}
CHEATS = {
    "sorry": ("theorem cheat : False := by sorry", "sorry"),
    "a silenced hole": (
        "set_option warningAsError false in theorem cheat : False := by admit",
        "rests on the axiom sorryAx",
    ),
    "native_decide": ("theorem cheat : 1 < 2 := by native_decide", "native_decide"),
    "a compiled proof": ("theorem cheat : 1 < 2 := by decide +native", "rests on the axiom"),
    "a proof with no name": ("example : 1 < 2 := by decide +native", "example"),
    "an axiom": ("axiom cheat : False", "rests on the axiom cheat"),
    "other code": ("def yes := true\n@[implemented_by yes] def no := false", "from other code"),
    "a false rewrite for the compiler": (
        "@[csimp] unsafe def cheat : @Nat.add = @Nat.mul := cheat",
        "unsafe",
    ),
}
READER_FAULTS = {
    "bins are closed on the wrong side": (
        "Columns",
        "End.including, edges.map End.excluding",
        "End.excluding, edges.map End.including",
    ),
    "floats get the wrong precision": (
        "Numbers",
        "roundTo format (← roundTo",
        "roundTo { format with bits := 25 } (← roundTo",
    ),
}


@pytest.fixture
def copy(tmp_path):
    """The project with what has been built of it, so that only what an edit touches is built again."""
    shutil.copytree(ROOT / "lean", tmp_path / "lean", ignore=shutil.ignore_patterns("bin"))
    shutil.copy(ROOT / "Makefile", tmp_path)
    return tmp_path


def edit(path, old, new):
    source = path.read_text("utf-8")
    assert source.count(old) == 1
    path.write_text(source.replace(old, new), "utf-8")


def run(folder, *command, **keys):
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **keys
    )


@pytest.mark.parametrize("fault", PROOF_BREAKERS)
def test_a_fault_in_the_proved_code_breaks_a_proof(copy, fault):
    module, old, new = PROOF_BREAKERS[fault]
    path = copy / "lean" / "Verified" / f"{module}.lean"
    edit(path, old, new)
    done = run(copy / "lean", "lake", "build", "Verified")
    assert done.returncode != 0
    assert any(map(is_in_a_theorem, places_of_errors(copy / "lean", done.stdout))), done.stdout


def places_of_errors(folder, output):
    """The source up to each error. One in a definition would only show that the edit does not compile."""
    for line in output.splitlines():
        if line.startswith("error: Verified/"):
            file, number, *_ = line.removeprefix("error: ").split(":")
            yield (folder / file).read_text("utf-8").splitlines()[: int(number)]


def is_in_a_theorem(lines):
    heads = [line for line in lines if line.startswith(("theorem", "def"))]
    return heads[-1].startswith("theorem")


@pytest.mark.parametrize("cheat", CHEATS)
def test_make_proofs_allows_no_cheat(copy, cheat):
    code, complaint = CHEATS[cheat]
    edit(
        copy / "lean" / "Verified" / "Examples.lean",
        "end Verified.Examples",
        f"end Verified.Examples\n{code}",
    )
    done = run(copy, "make", "proofs")
    assert done.returncode != 0
    assert complaint in done.stdout.split("\n", 1)[1]  # The first line is make's own command.


def test_make_proofs_needs_the_pinned_version(copy):
    (copy / "lean" / "lean-toolchain").write_text("leanprover/lean4:v4.0.0\n")
    done = run(copy / "lean", "lake", "env", "lean", "Audit.lean")
    assert done.returncode != 0
    assert "4.0.0" in done.stdout


def agreement(models, **keys):
    return run(
        ROOT, sys.executable, "fuzz/agreement.py", "--models", str(models), "--jobs", "1", **keys
    )


def test_the_checkers_agree_on_random_models():
    done = agreement(500)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("fault", READER_FAULTS)
def test_the_fuzzer_finds_a_fault_in_the_reader(copy, fault):
    module, old, new = READER_FAULTS[fault]
    edit(copy / "lean" / "Reader" / f"{module}.lean", old, new)
    built = run(copy / "lean", "lake", "build", "xlcverify-verified")
    assert built.returncode == 0, built.stdout
    path = f"{copy / 'lean' / '.lake' / 'build' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = agreement(500, env=os.environ | {"PATH": path})
    assert done.returncode == 1
    assert "the verified checker" in done.stdout

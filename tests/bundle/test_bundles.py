"""Writing, resuming and rechecking bundles, on one process, several, and Dask."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from oracles.test_encodings import cvc5_answers
from support import ROOT, case, cli, crowded, on_disk, refusal

import xlcverify as xv
from xlcverify.bundle.folder import sha256
from xlcverify.bundle.joined_checker import checker_sha256
from xlcverify.tasks.certify import Certify

MIXED = case("mixed")
COMMAND = [sys.executable, "-m", "xlcverify", "certify"]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def rehash(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"] = {name: sha256(folder / name) for name in manifest["files"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """Input files, and what an undisturbed run makes of them."""
    folder = tmp_path_factory.mktemp("long")
    rows = [["on" if n * 37 >> bit & 1 else "off" for bit in range(11)] for n in range(400)]
    files = on_disk(folder, crowded(11)[0], rows)
    assert cli("certify", *files, "-o", folder / "bundle", "-q").exit_code == 0
    return files, contents(folder / "bundle")


def wait_for_rows(folder, process):
    while (
        not (folder / "results.jsonl").exists()
        or (folder / "results.jsonl").read_bytes().count(b"\n") < 20
    ):
        assert process.poll() is None
        time.sleep(0.02)


def test_a_bundle_is_reproducible_and_never_overwritten_unasked(tmp_path):
    options = ("--delta", "0.8", "--distribution", MIXED[1], "--id", "income")
    for name, jobs in (("a", 1), ("b", 2)):
        printed = cli(
            "certify", *MIXED, *options, "-o", tmp_path / name, "--jobs", jobs, "--json"
        ).stdout
    first = contents(tmp_path / "a")
    assert first == contents(tmp_path / "b")
    assert first[Path("results.jsonl")].decode() == printed
    assert cli("recheck", tmp_path / "a", "--model", MIXED[0], "--rows", MIXED[1]).exit_code == 0
    assert "--overwrite" in refusal("certify", *MIXED, "-o", tmp_path / "a")
    assert "cannot read" in refusal(
        "certify", MIXED[0], "absent.csv", "-o", tmp_path / "a", "--overwrite"
    )
    assert "not a bundle's" in refusal("certify", *MIXED, "-o", tmp_path, "--overwrite")
    assert contents(tmp_path / "a") == first
    assert xv.certify(
        xv.load_model(MIXED[0]), MIXED[1], output=tmp_path / "a", overwrite=True
    ).certified
    assert not (tmp_path / "a" / "distribution.json").exists()
    assert xv.recheck(tmp_path / "a").certified


def test_recheck_never_runs_the_bundles_checker_and_notices_an_edited_report(tmp_path):
    cli("certify", *MIXED, "-o", tmp_path)
    (tmp_path / "check.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    rehash(tmp_path)
    assert "differs from this release's" in xv.recheck(tmp_path).text
    assert not (tmp_path / "ran").exists()
    page = tmp_path / "report.html"
    page.write_text(page.read_text().replace("90000", "80000"))
    rehash(tmp_path)
    assert cli("recheck", tmp_path).exit_code == 1
    assert checker_sha256() in cli("--version").stdout


def test_inconclusive_and_bad_rows_keep_their_exit_codes(tmp_path):
    model, row = crowded(80)  # Its AXps can only be estimated.
    for name, rows, code in (("large", [row], 3), ("bad", [row, ["?"] * 80], 2)):
        assert (
            cli(
                "certify", *on_disk(tmp_path, model, rows), "-o", tmp_path / name, "--timeout", 2
            ).exit_code
            == code
        )
        assert xv.recheck(tmp_path / name).exit_code == code


def test_a_stored_version_1_bundle_still_rechecks(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundle-v1.zip", tmp_path)
    assert xv.recheck(tmp_path).certified


def test_stored_version_2_bundles_still_recheck(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundles-v2.zip", tmp_path)
    assert xv.recheck(tmp_path / "reasons").certified and xv.recheck(tmp_path / "trees").certified


def test_a_stored_version_3_bundle_still_rechecks(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundle-v3.zip", tmp_path)
    assert xv.recheck(tmp_path, model=ROOT / "tests" / "stored" / "model-v3.json").certified


def refutes(clauses, proof):
    """Reverse unit propagation: each lemma's negation must propagate to a conflict."""
    for lemma in proof:
        true, before = {-literal for literal in lemma}, -1
        while before < len(true) and not any(-literal in true for literal in true):
            before = len(true)
            for clause in clauses:
                if (
                    not true.intersection(clause)
                    and len(left := [x for x in clause if -x not in true]) < 2
                ):
                    true.add(left[0] if left else 0)
        if not any(-literal in true for literal in true):
            return False
        clauses = [*clauses, lemma]
    return proof[-1] == []


@pytest.mark.parametrize("name", ["mixed", "constant", "crowded"])
def test_other_tools_confirm_the_exported_proofs(tmp_path, name):
    files = on_disk(tmp_path, crowded(10)[0], [["on"] * 10]) if name == "crowded" else case(name)
    assert cli("certify", *files, "-o", tmp_path / "b", "--export-proofs").exit_code == 0
    script, formula, proof = (
        (tmp_path / "b" / "proofs" / f"row-1.{s}").read_text() for s in ("smt2", "cnf", "drup")
    )
    assert cvc5_answers(script) == ["unsat"] * script.count("(check-sat")
    clauses, lemmas = (
        [list(map(int, line.split()[:-1])) for line in t.splitlines() if line[0] != "p"]
        for t in (formula, proof)
    )
    assert refutes(clauses, lemmas)
    assert not refutes(clauses[1:], lemmas)
    assert xv.recheck(tmp_path / "b").certified


@pytest.mark.long
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_resuming_after_sigkill_equals_an_undisturbed_run(long_run, tmp_path, jobs):
    files, expected = long_run
    with subprocess.Popen(
        [*COMMAND, *files, "-o", tmp_path, "-q", "--jobs", jobs], stderr=subprocess.DEVNULL
    ) as process:
        wait_for_rows(tmp_path, process)
        process.kill()
    with (tmp_path / "results.jsonl").open("ab") as torn:
        torn.write(b'{"row": 9')
    assert xv.recheck(tmp_path).exit_code == 2
    assert "--resume completes" in refusal("certify", *files, "-o", tmp_path)
    assert "the options changed" in refusal(
        "certify", *files, "-o", tmp_path, "--resume", "--delta", "0.9"
    )
    assert "the rows changed" in refusal(
        "certify", *files, "-o", tmp_path, "--resume", "--rows", "2-"
    )
    resumed = cli("certify", *files, "-o", tmp_path, "--resume", "--json")
    assert contents(tmp_path) == expected
    assert resumed.stdout_bytes == expected[Path("results.jsonl")]


def test_changed_rows_on_standard_input_cannot_resume(tmp_path):
    table = Path(MIXED[1]).read_text()
    assert cli("certify", MIXED[0], "-", "-o", tmp_path, stdin=table + '"open').exit_code == 2
    changed = cli(
        "certify", MIXED[0], "-", "-o", tmp_path, "--resume", stdin=table.replace("20000", "20001")
    )
    assert "row 2 changed" in changed.stderr
    assert cli("certify", MIXED[0], "-", "-o", tmp_path, "--resume", stdin=table).exit_code == 0


def test_a_full_disk_loses_no_finished_row(long_run, tmp_path):
    files, expected = long_run

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = subprocess.run(
        [*COMMAND, *files, "-o", tmp_path, "--json"], capture_output=True, preexec_fn=limit
    )
    assert (
        done.returncode,
        b"free space" in done.stderr,
        (tmp_path / "manifest.json").exists(),
    ) == (2, True, False)
    assert (tmp_path / "results.jsonl").read_bytes().startswith(done.stdout)
    assert cli("certify", *files, "-o", tmp_path, "--resume", "-q").exit_code == 0
    assert contents(tmp_path) == expected


@pytest.mark.long
def test_a_dead_local_worker_is_not_a_verdict(long_run, tmp_path):
    import psutil

    files, expected = long_run
    with subprocess.Popen(
        [*COMMAND, *files, "-o", tmp_path, "-q", "--jobs", "2"], stderr=subprocess.PIPE
    ) as process:
        wait_for_rows(tmp_path, process)
        next(
            c
            for c in psutil.Process(process.pid).children()
            if "popen_loky" in " ".join(c.cmdline())
        ).kill()
        assert b"a worker process died" in process.communicate()[1]
    assert process.returncode == 70
    cli("certify", *files, "-o", tmp_path, "--resume", "-q")
    assert contents(tmp_path) == expected


@contextmanager
def dask(*arguments):
    command = [
        Path(sys.executable).with_name("dask"),
        *arguments,
        "--host",
        "127.0.0.1",
        "--no-dashboard",
    ]
    with subprocess.Popen(
        [*command, "--dashboard-address", "127.0.0.1:0"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster(folder):
    """A local scheduler, its address, and the arguments that start a worker for it."""
    described = folder / "scheduler.json"
    with dask("scheduler", "--port", "0", "--scheduler-file", described) as scheduler:
        while not (described.exists() and described.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(described.read_text())["address"]
        worker = ("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        yield scheduler, address, worker


@pytest.mark.long
def test_a_dask_run_survives_a_killed_worker(long_run, tmp_path):
    files, expected = long_run
    with (
        cluster(tmp_path) as (_, address, worker),
        dask(*worker) as doomed,
        subprocess.Popen(
            [*COMMAND, *files, "-o", tmp_path / "b", "-q", "--scheduler", address]
        ) as run,
    ):
        wait_for_rows(tmp_path / "b", run)
        os.kill(doomed.pid, signal.SIGKILL)
        assert not (tmp_path / "b" / "manifest.json").exists()
        with dask(*worker):
            assert run.wait(120) == 0
    assert contents(tmp_path / "b") == expected


def test_python_runs_on_a_scheduler_too(tmp_path, monkeypatch):
    model = xv.load_model(MIXED[0])
    expected = xv.certify(model, MIXED[1]).to_dicts()
    monkeypatch.delattr(Certify, "_evidence")  # Only another process can do the work.
    with cluster(tmp_path) as (_, address, worker), dask(*worker):
        results = xv.certify(model, MIXED[1], scheduler=address, output=tmp_path / "b")
    assert results.to_dicts() == expected


IMPATIENT = """
from xlcverify.running import cluster
from xlcverify.cli.main import main
cluster.WORKER_WAIT_SECONDS = cluster.SCHEDULER_WAIT_SECONDS = 4
main()
"""


@pytest.mark.long
@pytest.mark.parametrize(
    ("victim", "fate", "said"),
    [
        ("scheduler", signal.SIGKILL, ["died or stopped answering"]),
        ("scheduler", signal.SIGSTOP, ["died or stopped answering"]),
        ("worker", signal.SIGKILL, ["no workers; waiting up to 4 s", "had no workers for 4 s"]),
    ],
)
def test_a_lost_cluster_is_named_and_finished_rows_are_kept(long_run, tmp_path, victim, fate, said):
    from distributed import Client

    files, expected = long_run
    folder = tmp_path / "b"
    with cluster(tmp_path) as (scheduler, address, arguments), dask(*arguments) as worker:
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
        command = [sys.executable, "-c", IMPATIENT, "certify", *files, "-o", folder, "-q"]
        with subprocess.Popen(
            [*command, "--scheduler", address], stderr=subprocess.PIPE, text=True
        ) as run:
            try:
                wait_for_rows(folder, run)
                {"scheduler": scheduler, "worker": worker}[victim].send_signal(fate)
                lines = run.communicate(timeout=90)[1].splitlines()
            finally:
                run.kill()
    assert (run.returncode, len(lines)) == (70, len(said)), lines
    assert all(words in line for words, line in zip(said, lines, strict=True)), lines
    assert (folder / "results.jsonl").read_bytes().count(b"\n") >= 20
    assert cli("certify", *files, "-o", folder, "--resume", "-q").exit_code == 0
    assert contents(folder) == expected

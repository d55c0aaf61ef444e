"""Bundles at scale: jobs, memory, and the standalone checker."""

import json
import sys
import tempfile
from pathlib import Path

from common import Setup, child, main, table, xlcverify


def jobs(setup: Setup) -> None:
    """certify -o on every adult row, and check.py on that bundle"""
    with tempfile.TemporaryDirectory() as folder:
        command = (
            "certify",
            *setup.nbc_files("adult"),
            "-o",
            folder,
            "--overwrite",
            "--quiet",
            "--jobs",
        )
        one, two = xlcverify(*command, 1), xlcverify(*command, 2)
        check = child(sys.executable, "-I", Path(folder) / "check.py", folder)
    runs = {"certify, one job": one, "certify, two jobs": two, "check.py": check}
    table(
        [one.output.splitlines()[0], "seconds", "times as fast", "peak MB", "exit"],
        [
            [name, run.seconds, one.seconds / run.seconds, run.megabytes, run.code]
            for name, run in runs.items()
        ],
    )


def memory(setup: Setup) -> None:
    """certify -o --jobs 2 on the titanic rows, repeated; the largest process"""
    model, source = setup.nbc_files("titanic")
    header, *rows = source.read_text().splitlines()
    lines = []
    for size in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as name:
            table_path, bundle = Path(name) / "rows.csv", Path(name) / "bundle"
            table_path.write_text("\n".join([header, *(rows[n % len(rows)] for n in range(size))]))
            run = xlcverify("certify", model, table_path, "-o", bundle, "--quiet", "--jobs", 2)
            check = child(sys.executable, "-I", bundle / "check.py", bundle)
        lines.append([size, run.seconds, run.megabytes, check.megabytes, max(run.code, check.code)])
    table(["rows", "seconds", "peak MB", "check.py's peak MB", "exit"], lines)


def several_classes(setup: Setup) -> None:
    """certify -o on a row of three classes that any 8 of its 16 features decide, and check.py"""
    weights = {"off": [0, 0, 0], "on": [2, 0, 0]}
    names = [f"f{index}" for index in range(16)]
    document = {
        "format": "xlcverify-model",
        "version": 1,
        "classes": ["a", "b", "c"],
        "bias": [0, 15, 13],
        "features": [{"name": name, "kind": "categorical", "weights": weights} for name in names],
    }
    with tempfile.TemporaryDirectory() as folder:
        model, rows, bundle = (Path(folder, name) for name in ("model.json", "rows.csv", "bundle"))
        model.write_text(json.dumps(document))
        rows.write_text(",".join(names) + "\n" + ",".join(["on"] * len(names)))
        run = xlcverify("certify", model, rows, "-o", bundle, "--timeout", "inf", "--json")
        check = child(sys.executable, "-I", bundle / "check.py", bundle)
    count = int(json.loads(run.output)["count"])
    table(
        [f"{count:,} AXps", "seconds", "times as fast", "peak MB", "exit"],
        [
            [name, timed.seconds, run.seconds / timed.seconds, timed.megabytes, timed.code]
            for name, timed in {"certify": run, "check.py": check}.items()
        ],
    )


if __name__ == "__main__":
    main(jobs, memory, several_classes)

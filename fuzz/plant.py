"""Plant each fault of planted.toml in a copy of the package, and see whether a campaign finds it."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parent / "xlcverify"
BUGS: dict[str, dict[str, str]] = tomllib.loads((HERE / "planted.toml").read_text("utf-8"))


def with_fault(name: str) -> str:
    bug = BUGS[name]
    source = (PACKAGE / bug["file"]).read_text("utf-8")
    if source.count(bug["old"]) != 1:
        raise ValueError(f"{name}: its old text is not in {bug['file']} exactly once; update it")
    return source.replace(bug["old"], bug["new"])


@contextmanager
def planted(name: str) -> Iterator[Path]:
    """A folder in which ``python -m xlcverify`` runs the faulty copy."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(PACKAGE, Path(folder, "xlcverify"))
        (copy / BUGS[name]["file"]).write_text(with_fault(name), "utf-8")
        yield Path(folder)


def fuzz(folder: Path, *arguments: object) -> dict[str, Any]:
    command = [sys.executable, "-m", "xlcverify", "fuzz", "--json", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    record: dict[str, Any] = json.loads(done.stdout)
    return record


def hunt(name: str, seed: int, keep: bool) -> dict[str, Any] | None:
    with planted(name) as folder:
        campaign = fuzz(folder, "--campaign", HERE / "campaigns" / "planted.toml", "--seed", seed)
        for failure in campaign["failures"]:
            if keep:
                (kept := HERE / "corpus" / name).mkdir(exist_ok=True)
                (kept / "model.json").write_text(failure["model"], "utf-8")
                (kept / "rows.csv").write_text(failure["rows"], "utf-8")
            return dict(failure)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="campaigns at a time")
    parser.add_argument("--keep", action="store_true", help="save the shrunk cases in corpus/")
    given = parser.parse_args()
    names, missed = given.names or list(BUGS), 0
    if unknown := set(names) - set(BUGS):
        parser.error(f"planted.toml has no {', '.join(sorted(unknown))}")
    print("| Fault | In | Caught by | Case | Seconds | Features |\n|---|---|---|---|---|---|")
    with ThreadPoolExecutor(given.jobs) as threads:
        failures = threads.map(lambda name: hunt(name, given.seed, given.keep), names)
        for name, found in zip(names, failures, strict=True):
            cells = [BUGS[name]["what"], BUGS[name]["file"].split("/")[0], "**missed**", "", "", ""]
            if found:
                kind = "" if found["kind"] == "wrong" else f" ({found['kind']})"
                cells[2:] = found["property"] + kind, found["case"], "", found["features"]
                cells[4] = f"{found['seconds']:.1f}"
            missed += not found
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())

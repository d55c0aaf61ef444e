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
BUGS: dict[str, dict[str, Any]] = tomllib.loads((HERE / "planted.toml").read_text("utf-8"))
_CAMPAIGN_FILE = "fuzzing/campaign.py"

Record = dict[str, Any]


def edited(file: str, old: str, new: str) -> str:
    source = (PACKAGE / file).read_text("utf-8")
    if source.count(old) != 1:
        raise ValueError(f"{old!r} is not in {file} exactly once; update the edit")
    return source.replace(old, new)


def with_fault(name: str) -> str:
    bug = BUGS[name]
    return edited(bug["file"], bug["old"], bug["new"])


def without_shrinking() -> str:
    return edited(_CAMPAIGN_FILE, "_SHRINKING_SECONDS = 30", "_SHRINKING_SECONDS = 0")


@contextmanager
def planted(name: str, *, shrinks: bool = True) -> Iterator[Path]:
    """A folder in which ``python -m xlcverify`` runs the faulty copy.

    Shrinking a failure can take far longer than finding it, so the copy can be made to skip that.
    """
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(PACKAGE, Path(folder, "xlcverify"))
        if not shrinks:
            (copy / _CAMPAIGN_FILE).write_text(without_shrinking(), "utf-8")
        (copy / BUGS[name]["file"]).write_text(with_fault(name), "utf-8")
        yield Path(folder)


def fuzz(folder: Path, *arguments: object) -> Record:
    command = [sys.executable, "-m", "xlcverify", "fuzz", "--json", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    record: Record = json.loads(done.stdout)
    return record


def caught(name: str, folder: Path, *arguments: object) -> Record | None:
    """The failure that shows this fault. A case that is merely slow does not count as one."""
    hangs = BUGS[name].get("hangs", False)
    timeout = 10 if hangs else 600
    for failure in fuzz(folder, *arguments, "--timeout", timeout)["failures"]:
        if (failure["kind"] == "hang") == hangs:
            return dict(failure)
    return None


def replay(name: str, folder: Path) -> Record | None:
    return caught(name, folder, "--replay", HERE / "corpus" / name)


def hunt(name: str, folder: Path, seed: int = 0) -> Record | None:
    return caught(name, folder, "--campaign", HERE / "campaigns" / "planted.toml", "--seed", seed)


def keep_in_corpus(name: str, failure: Record) -> None:
    kept = HERE / "corpus" / name
    kept.mkdir(exist_ok=True)
    (kept / "model.json").write_text(failure["model"], "utf-8")
    (kept / "rows.csv").write_text(failure["rows"], "utf-8")


def outcome(failure: Record | None) -> str:
    if failure is None:
        return "MISSED"
    return f"caught by {failure['property']} ({failure['kind']}) at case {failure['case']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="campaigns at a time")
    parser.add_argument("--keep", action="store_true", help="save the shrunk cases in corpus/")
    given = parser.parse_args()
    names = given.names or list(BUGS)
    if unknown := set(names) - set(BUGS):
        parser.error(f"planted.toml has no {', '.join(sorted(unknown))}")

    def plant_and_hunt(name: str) -> Record | None:
        with planted(name, shrinks=given.keep) as folder:
            return hunt(name, folder, given.seed)

    missed = False
    with ThreadPoolExecutor(given.jobs) as threads:
        for name, failure in zip(names, threads.map(plant_and_hunt, names), strict=True):
            print(f"{name}: {outcome(failure)}", flush=True)
            if failure is None:
                missed = True
            elif given.keep:
                keep_in_corpus(name, failure)
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())

"""The report of every `adult` row in a browser: its size, and how long a reader waits."""

import sys
import tempfile
from pathlib import Path

from common import Setup, child, main, table, xlcverify

sys.path.append(str(Path(__file__).parents[1] / "tests" / "bundle" / "report"))
import browsing

_ROUNDS = 3
_OPENING = "return performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"
_TIMED = """const [id, value, event] = arguments, start = performance.now();
if (value !== null) byId(id).value = value;
byId(id).dispatchEvent(new Event(event));
document.body.getBoundingClientRect();  // This lays the page out.
return performance.now() - start"""
_STEPS = {
    "first search": ("search", "Married", "input"),
    "next search": ("search", "Sales", "input"),
    "filter by policy": ("policy", "0-breached", "change"),
    "next page": ("next", None, "click"),
}


def _milliseconds(name: str, folder: Path) -> list[float]:
    rounds = []
    with getattr(browsing, name)() as driver:
        for _ in range(_ROUNDS):
            page = browsing.Page(driver).open(folder)
            rounds.append(
                [page.run(_OPENING), *(page.run(_TIMED, *own) for own in _STEPS.values())]
            )
    return [float(sorted(times)[_ROUNDS // 2]) for times in zip(*rounds, strict=True)]


def adult(setup: Setup) -> None:
    """all 14,113 rows, with --forbid Sex"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "audit")
        xlcverify(
            "certify",
            *setup.nbc_files("adult"),
            "--forbid",
            "Sex",
            "--jobs",
            2,
            "-o",
            folder,
            "--json",
        )
        sizes = [(folder / own).stat().st_size / 1e6 for own in ("report.html", "results.jsonl")]
        checked = child(sys.executable, "-I", folder / "check.py", folder)
        header = [
            "report.html, MB",
            "results.jsonl, MB",
            "check.py, seconds",
            "its peak MB",
            "exit",
        ]
        table(header, [[*sizes, checked.seconds, checked.megabytes, checked.code]])
        browsers = ([own, *_milliseconds(own, folder)] for own in ("chromium", "firefox"))
        table(["milliseconds", "opening", *_STEPS], browsers)


if __name__ == "__main__":
    main(adult)

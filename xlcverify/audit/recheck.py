"""Rechecking a bundle with the installed checker, and its report against its results."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from xlcverify.audit import report
from xlcverify.audit.bundle import records, sha256
from xlcverify.audit.joined_checker import checker_sha256
from xlcverify.checker.bundle import Yours, check_bundle
from xlcverify.formats.files import StrPath
from xlcverify.model.verdicts import EXIT_BAD_INPUT, EXIT_INCONCLUSIVE, EXIT_REFUTED

_SEVERITY = [0, EXIT_INCONCLUSIVE, EXIT_BAD_INPUT, EXIT_REFUTED]


@dataclass(frozen=True, repr=False)
class Recheck:
    """What the checker found, as text, and the exit code that goes with it."""

    exit_code: int
    text: str

    @property
    def certified(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        return self.text


def report_finding(folder: Path) -> tuple[int, str]:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["report_version"] not in report.VERSIONS:
            return (
                EXIT_INCONCLUSIVE,
                "report.html has a layout that this release cannot rebuild; upgrade xlcverify.",
            )
        expected = hashlib.sha256()
        for piece in report.pieces(folder, manifest, records(folder)):
            expected.update(piece)
        if expected.hexdigest() != sha256(folder / "report.html"):
            return EXIT_REFUTED, "refuted: report.html is not what the results give."
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return (
            EXIT_BAD_INPUT,
            "report.html could not be rebuilt, because the bundle is damaged or unfinished.",
        )
    return 0, "report.html is what the results give."


def recheck(
    bundle: StrPath, *, model: StrPath | None = None, rows: StrPath | None = None
) -> Recheck:
    """Confirm a bundle. The bundle's own ``check.py`` is never run.

    ``model`` (JSON) and ``rows`` (plain CSV) are your own copies, to compare with the bundle's.
    """
    yours = Yours(*(None if path is None else Path(path) for path in (model, rows)))
    lines: list[str] = []
    checked = check_bundle(Path(bundle), yours, lines.append)
    code, finding = report_finding(Path(bundle))
    lines.append(finding)
    theirs = Path(bundle) / "check.py"
    if theirs.is_file() and sha256(theirs) != checker_sha256():
        lines.append("The bundle's check.py differs from this release's. It was not run.")
    return Recheck(max(checked, code, key=_SEVERITY.index), "\n".join(lines))

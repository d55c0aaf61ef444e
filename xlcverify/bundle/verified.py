"""Running the checker that is proved in Lean. It is built from ``lean/``, and is not in the package."""

import shutil
import subprocess
from pathlib import Path

from xlcverify.claims.verdicts import EXIT_BAD_INPUT, EXIT_INCONCLUSIVE, EXIT_REFUTED

PROGRAM = "xlcverify-verified"
BUILT_IN_A_CLONE = Path(__file__).parents[2] / "lean" / ".lake" / "build" / "bin"

_HOW_TO_BUILD = (
    f"unconfirmed: {PROGRAM} was not found. To build it, put Lean on the PATH, in the version that "
    "lean/lean-toolchain names, and run `make proofs` in a clone of xlcverify. Unless xlcverify runs "
    "from that clone, also put its lean/.lake/build/bin on the PATH."
)
_REJECTIONS = (EXIT_REFUTED, EXIT_BAD_INPUT, EXIT_INCONCLUSIVE)


def find_program() -> str | None:
    return shutil.which(PROGRAM) or shutil.which(PROGRAM, path=BUILT_IN_A_CLONE)


def run_verified(folder: Path, effort: int = 1) -> tuple[int, list[str]]:
    """The exit code, and the lines to show. A run that gives no verdict is unconfirmed."""
    program = find_program()
    if program is None:
        return _no_verdict(_HOW_TO_BUILD)
    command = [program, str(folder.absolute()), "--effort", str(effort)]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="ascii", errors="replace", check=False
        )
    except OSError as error:
        return _no_verdict(f"unconfirmed: {PROGRAM} could not be started: {error.strerror}")

    # Lean also exits with 1 when it runs out of memory, which is no refutation.
    lines = done.stdout.splitlines()
    verdict = lines[-1].partition(":")[0] if lines else None
    is_accepted = verdict == "ACCEPTED" and done.returncode == 0
    is_rejected = verdict == "NOT ACCEPTED" and done.returncode in _REJECTIONS
    if is_accepted or is_rejected:
        return done.returncode, lines
    reason = f"unconfirmed: {PROGRAM} ended with code {done.returncode}, and gave no verdict"
    return _no_verdict(*lines, *done.stderr.splitlines(), reason)


def _no_verdict(*lines: str) -> tuple[int, list[str]]:
    return EXIT_INCONCLUSIVE, [*lines, "NOT ACCEPTED: the verified checker confirmed nothing"]

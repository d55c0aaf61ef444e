"""Rechecking a bundle with the installed checker."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from textwrap import indent
from typing import Any

from xlcverify.bundle.folder import sha256
from xlcverify.bundle.joined_checker import checker_sha256
from xlcverify.bundle.old_reports import old_report_finding
from xlcverify.bundle.own_table import own_rows
from xlcverify.bundle.verified import run_verified
from xlcverify.checker.bundle import Yours, check_bundle
from xlcverify.checker.own_rows import OwnRow
from xlcverify.claims.verdicts import EXIT_BAD_INPUT, EXIT_INCONCLUSIVE, EXIT_REFUTED
from xlcverify.formats.files import StrPath
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.writer import model_text
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.text import some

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


def _overrides(reading: Mapping[str, str | None], rows: object) -> dict[str, str]:
    known = [*(field.name for field in fields(TableOptions)), "selection"]
    if unknown := sorted(reading.keys() - known):
        raise TypeError(f"recheck() has no argument {some(unknown)}")
    given = {key: value for key, value in reading.items() if value is not None}
    if given and rows is None:
        raise InputError(f"{some(list(given))} is about your own rows; give them as well")
    return given


def _file_of(model: StrPath | Model) -> bytes:
    return model_text(model if isinstance(model, Model) else load_model(model)).encode()


def recheck(
    bundle: StrPath,
    *,
    model: StrPath | Model | None = None,
    rows: Any = None,
    xmap: StrPath | None = None,
    bounds: Mapping[str, tuple[Any, Any]] | None = None,
    effort: int = 1,
    same_as: StrPath | Model | Sequence[StrPath | Model] | None = None,
    verified: bool = False,
    **reading: str | None,
) -> Recheck:
    """Confirm a bundle. The bundle's own ``check.py`` is never run.

    ``model`` and ``rows`` are your own, in any form that ``certify`` takes, to compare with the
    bundle's. ``xmap`` and ``bounds`` are for the model's file, as in ``load_model``. The rows are
    read as the bundle says that they were, unless you give ``id_column``, ``selection``, or an
    option of a table's file such as ``decimal``, ``encoding`` or ``sheet``.

    ``same_as`` is your own copy of each model that a bundle of properties compares the model with.

    ``effort`` multiplies the checker's limits on work and memory, past which a claim is unconfirmed.

    With ``verified``, the checker that is proved in Lean must accept the bundle too. What is outside
    its scope is then unconfirmed, and so is the bundle if that checker has not been built.
    """
    folder = Path(bundle)
    if isinstance(effort, bool) or not isinstance(effort, Integral) or effort < 1:
        raise InputError(f"the effort must be a whole number, 1 or more, and not {effort!r}")
    if (xmap is not None or bounds) and (model is None or isinstance(model, Model)):
        raise InputError("a map and bounds are for your own model's file; give that as well")

    overrides = _overrides(reading, rows)

    @cache
    def reading_model() -> Model:
        if isinstance(model, Model):
            return model
        return load_model(
            folder / "model.json" if model is None else model, xmap=xmap, bounds=bounds
        )

    def read_model() -> bytes:
        return model_text(reading_model()).encode()

    def read_rows(_: object, options: Mapping[str, str]) -> Iterator[OwnRow]:
        return own_rows(rows, reading_model, folder, options, overrides)

    others = same_as if isinstance(same_as, list | tuple) else [same_as]
    yours = Yours(
        read_model=None if model is None else read_model,
        read_rows=None if rows is None else read_rows,
        overrides=overrides,
        read_others=[partial(_file_of, other) for other in others if other is not None],
    )
    lines: list[str] = []
    code = check_bundle(folder, yours, lines.append, int(effort))
    if (of_old_report := old_report_finding(folder)) is not None:
        code = max(code, of_old_report[0], key=_SEVERITY.index)
        lines.append(of_old_report[1])
    theirs = folder / "check.py"
    if theirs.is_file() and sha256(theirs) != checker_sha256():
        lines.append("The bundle's check.py differs from this release's. It was not run.")
    outcome = Recheck(code, "\n".join(lines))
    return _with_verified_checker(outcome, folder, int(effort)) if verified else outcome


def _with_verified_checker(usual: Recheck, folder: Path, effort: int) -> Recheck:
    """Each checker's lines are indented, so that only the joint verdict starts a line."""
    code, lines = run_verified(folder, effort)
    verified = Recheck(code, "\n".join(lines))
    outcomes = {"check.py": usual, "the verified checker": verified}
    sections = [f"From {name}:\n{indent(each.text, '  ')}" for name, each in outcomes.items()]
    objectors = " or by ".join(name for name, each in outcomes.items() if not each.certified)
    verdict = f"NOT ACCEPTED by {objectors}" if objectors else "ACCEPTED by both checkers"
    gravest = max(usual.exit_code, verified.exit_code, key=_SEVERITY.index)
    return Recheck(gravest, "\n".join([*sections, verdict]))

"""The options that questions share, the same for Python and for the commands.

To add one, give ``Settings`` a field, and name it below among the keywords of the functions that
take it. Then give it a flag of that name in ``cli/options.py``, and read it where it has its effect.
"""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypedDict

from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.decimals import Mark
from xlcverify.model.categorical import label_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import suggestion

DEFAULT_TIMEOUT = 60.0

# A run may be resumed with other values of these. It is refused if any other setting differs.
FREE_ON_RESUME = frozenset(
    {"jobs", "scheduler", "output", "overwrite", "resume", "recheck", "junit", "export"}
)


def _names(policy: str, given: object) -> tuple[str, ...]:
    """One name may stand alone."""
    if given is None:
        return ()
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    for name in names:
        if not isinstance(name, str):
            raise InputError(f"{policy} has {name!r}; give each name as a string, in one flat list")
    return tuple(map(str, names))


@dataclass(frozen=True)
class Settings:
    # How a row is judged.
    check: bool = True
    timeout: float = DEFAULT_TIMEOUT
    strict_domain: bool = False
    second_opinion: bool = False
    versus: str | None = None
    forbid: tuple[str, ...] = ()
    max_size: int | None = None
    no_flip: tuple[str, ...] = ()

    # Which rows are read, and how.
    selection: str | None = None
    id_column: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing_text: str | None = None

    # Where the work is done.
    jobs: int = 1
    scheduler: str | None = None

    # What is written.
    output: StrPath | None = None
    overwrite: bool = False
    resume: bool = False
    recheck: bool = True
    junit: StrPath | None = None
    export: StrPath | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise InputError(f"the timeout is {self.timeout!r}; give a number of seconds above 0")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is {self.decimal!r}; give '.' or ','")
        for name in ("selection", "encoding", "sheet", "missing_text", "scheduler"):
            value = getattr(self, name)
            if value is not None and not isinstance(value, str):
                raise InputError(f"{name} is {value!r}; give it as one string")
        for name in ("output", "junit", "export"):
            if not isinstance(value := getattr(self, name), str | os.PathLike | None):
                raise InputError(f"{name} is {value!r}; give a path")
        if self.resume:
            self._require_resumable()

    def _require_resumable(self) -> None:
        if self.output is None:
            raise InputError("only a bundle can be resumed; give its folder as the output")
        if self.overwrite:
            raise InputError("a bundle is either overwritten or resumed; ask for one of them")

    @classmethod
    def of(cls, given: Mapping[str, Any], keywords: type) -> Self:
        """From the arguments of a function that takes these ``keywords``, a class from below."""
        known = keywords.__annotations__
        for name in given:
            if name not in known:
                raise TypeError(f"unexpected keyword argument {name!r}{suggestion(name, known)}")
        values = dict(given)
        if values.get("timeout", DEFAULT_TIMEOUT) is None:
            values["timeout"] = math.inf
        if "versus" in values:
            values["versus"] = label_of(values["versus"])
        for policy in values.keys() & {"forbid", "no_flip"}:
            values[policy] = _names(policy, values[policy])
        return cls(**values)


class RowKeywords(TypedDict, total=False):
    """What every function that takes rows takes."""

    timeout: float | None
    strict_domain: bool
    second_opinion: bool
    versus: object
    selection: str | None
    id_column: str | None
    decimal: Mark | None
    encoding: str | None
    sheet: str | None
    missing_text: str | None
    jobs: int
    scheduler: str | None
    export: StrPath | None


class CheckKeywords(RowKeywords, total=False):
    """For a function whose oracles can be switched off."""

    check: bool


class JUnitKeywords(RowKeywords, total=False):
    junit: StrPath | None


class BundleKeywords(JUnitKeywords, total=False):
    output: StrPath | None
    overwrite: bool
    resume: bool
    recheck: bool


class CertifyKeywords(BundleKeywords, total=False):
    forbid: Iterable[str]
    max_size: int | None
    no_flip: Iterable[str]


class ProveKeywords(TypedDict, total=False):
    """A question about a whole model has no rows but its ``data``."""

    timeout: float | None
    decimal: Mark | None
    encoding: str | None
    sheet: str | None
    missing_text: str | None
    junit: StrPath | None
    output: StrPath | None
    overwrite: bool
    recheck: bool


class ReasonsKeywords(BundleKeywords, CheckKeywords, total=False):
    pass

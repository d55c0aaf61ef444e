"""What examining one case finds."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

FaultKind = Literal["wrong", "crash", "hang"]


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    property: str
    detail: str

    def is_like(self, other: "Fault | None") -> bool:
        return other is not None and (self.kind, self.property) == (other.kind, other.property)


@dataclass(frozen=True)
class Report:
    """``held`` are the properties that applied and held. ``doubt`` says why a case was not settled."""

    held: frozenset[str] = field(default_factory=frozenset)
    fault: Fault | None = None
    doubt: str | None = None


def crash(name: str, error: BaseException) -> Fault:
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}, line {place.lineno}"
    return Fault("crash", name, f"{type(error).__name__}: {error!s:.300} ({where})")

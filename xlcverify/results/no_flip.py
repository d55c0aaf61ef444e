"""What ``certify`` found of the policy that changing only some features never alters the decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from xlcverify.results.base import ReadOnly


@dataclass(frozen=True)
class NoFlipFinding:
    """If changing only the ``features`` ``flips`` the decision, ``changes`` has cells that do so.

    The row then gets the class ``prediction``, which under ``versus`` is one of the two, and
    ``derived`` has the new cell of each derived column that moves.
    """

    features: tuple[str, ...]
    flips: bool
    changes: Mapping[str, str | None] = field(default_factory=ReadOnly)
    prediction: str | None = None
    derived: Mapping[str, str | None] = field(default_factory=ReadOnly)

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"features": list(self.features), "flips": self.flips}
        if self.flips:
            record |= {"changes": dict(self.changes), "prediction": self.prediction}
        if self.derived:
            record["derived"] = dict(self.derived)
        return record

    @classmethod
    def _from_dict(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            tuple(record["features"]),
            record["flips"],
            ReadOnly(record.get("changes", {})),
            record.get("prediction"),
            ReadOnly(record.get("derived", {})),
        )

"""What reading one feature's bins needs to know beyond them."""

from collections.abc import Set
from dataclasses import dataclass, field

from xlcverify.formats.models.points.card import Bin
from xlcverify.formats.models.points.evidence import Evidence
from xlcverify.formats.models.points.exporters import Exporter
from xlcverify.formats.tables.decimals import DecimalStyle

CATCH_ALL_WORDS = frozenset({"other", "else", "all other", "all others", "anything else"})


@dataclass(frozen=True)
class Context:
    """``notes`` collects what the user must be told of how the feature was read."""

    name: str
    evidence: Evidence
    style: DecimalStyle
    exporter: Exporter | None
    joins_with_commas: bool
    unused_specials: Set[Bin]
    notes: list[str] = field(default_factory=list)

    def is_catch_all(self, entry: Bin) -> bool:
        """In a library's export, ``other`` is a category like any other."""
        if self.exporter is Exporter.TOAD:
            return entry.text == "else"
        return self.exporter is not Exporter.SCORECARDPY and entry.word in CATCH_ALL_WORDS

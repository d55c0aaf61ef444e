"""What the user says of how reasons were chosen. A claim that states its rank goes by its own."""

from dataclasses import dataclass, field
from typing import get_args

from xlcverify.claims.distribution import UNIFORM, Distribution
from xlcverify.claims.sent_reasons import SharedCodes
from xlcverify.claims.statements import Rank
from xlcverify.formats.claims.stated_reasons import MOST_REASONS
from xlcverify.formats.tables.wording import Wording
from xlcverify.support.errors import InputError, whole_number


@dataclass(frozen=True, kw_only=True)
class ReasonOptions:
    """``top`` reasons were due, for a decision that was ``label``. What is None was not said."""

    rank: Rank | None = None
    reference: Distribution = UNIFORM
    wording: Wording = field(default_factory=Wording)
    top: int | None = None
    label: str | None = None
    shared_codes: SharedCodes = "best"
    precision: bool = True

    def __post_init__(self) -> None:
        if self.top is not None:
            object.__setattr__(self, "top", whole_number("top", self.top, 1, MOST_REASONS))
        if self.rank not in (None, *get_args(Rank)):
            raise InputError(f"the rank is {self.rank!r}; give {', '.join(get_args(Rank))}")
        if self.rank and (self.rank == "shortfall") == (self.reference.counts is None):
            raise InputError("ranking by shortfall needs a reference table, and no other takes one")
        if self.shared_codes not in get_args(SharedCodes):
            raise InputError(f"shared_codes is {self.shared_codes!r}; give 'best' or 'sum'")

    @property
    def measure(self) -> Rank:
        return self.rank or ("gap" if self.reference.counts is None else "shortfall")

    @property
    def are_given(self) -> bool:
        return self != NO_REASON_OPTIONS


NO_REASON_OPTIONS = ReasonOptions()

"""Whether the policies in the options are kept, from the records that were confirmed here.

An accepted row, listed or counted, names exactly the features that are in no AXp, and its first AXp
is a smallest. So it decides forbid and max-size, and any other row leaves them undecided. But a
column that the model never uses is in no AXp of any row, and no-flip has a check of its own, which
needs no list. A breach is a true finding about the model, and no fault of the bundle, so it does not
change the exit code.
"""

from __future__ import annotations

from collections.abc import Iterator

from xlcverify.checker.findings import Record
from xlcverify.checker.options import Options
from xlcverify.checker.selection import RowNumbers


def ruling_on(breached: RowNumbers, undecided: RowNumbers) -> str:
    found = {"breached": breached, "undecided": undecided}
    return (
        ", and ".join(f"{word} on {rows}" for word, rows in found.items() if rows.count) or "kept"
    )


class Policies:
    def __init__(self, options: Options) -> None:
        self.max_size = options.max_size
        self.no_flip = options.no_flip
        self.unused = options.unused
        self.using = {name: RowNumbers() for name in options.forbid}
        self.too_large = RowNumbers()
        self.undecided = RowNumbers()
        self.flipping = RowNumbers()
        self.may_flip = RowNumbers()

    def rule_on(self, number: int, result: Record) -> None:
        for name, rows in self.using.items():
            is_a_feature = name in result["ffa_exact"]  # A term that the text lacks may be none.
            if is_a_feature and name not in result["irrelevant"]:
                rows.add(number)
        if self.max_size is not None and len(result["axps"][0]) > self.max_size:
            self.too_large.add(number)

    def rule_on_no_flip(self, number: int, flips: bool | None) -> None:
        """`flips` is None unless it was confirmed here."""
        if flips is None:
            self.may_flip.add(number)
        elif flips:
            self.flipping.add(number)

    def outcomes(self) -> Iterator[str]:
        for name in self.unused:
            yield f"the model never uses the column {name}"
        for name, rows in self.using.items():
            ruling = "kept" if name in self.unused else ruling_on(rows, self.undecided)
            yield f"policy forbid {name}: {ruling}"
        if self.max_size is not None:
            yield f"policy max-size {self.max_size}: {ruling_on(self.too_large, self.undecided)}"
        if self.no_flip:
            names = ",".join(self.no_flip)
            yield f"policy no-flip {names}: {ruling_on(self.flipping, self.may_flip)}"

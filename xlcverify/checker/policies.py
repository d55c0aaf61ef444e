"""Whether the policies in the options are kept, from the records that were confirmed here.

An accepted row, listed or counted, names exactly the features that are in no AXp, and its first AXp
is a smallest. So it decides both policies, and any other row leaves them undecided. A breach is a
true finding about the model, and no fault of the bundle, so it does not change the exit code.
"""

from __future__ import annotations

from collections.abc import Iterator

from xlcverify.checker.findings import Record
from xlcverify.checker.options import Options
from xlcverify.checker.selection import RowNumbers


class Policies:
    def __init__(self, options: Options) -> None:
        self.max_size = options.max_size
        self.using = {name: RowNumbers() for name in options.forbid}
        self.too_large = RowNumbers()
        self.undecided = RowNumbers()

    def rule_on(self, number: int, result: Record) -> None:
        for name, rows in self.using.items():
            is_a_feature = name in result["ffa_exact"]  # A term that the text lacks may be none.
            if is_a_feature and name not in result["irrelevant"]:
                rows.add(number)
        if self.max_size is not None and len(result["axps"][0]) > self.max_size:
            self.too_large.add(number)

    def outcomes(self) -> Iterator[str]:
        breaches = {f"forbid {name}": rows for name, rows in self.using.items()}
        if self.max_size is not None:
            breaches[f"max-size {self.max_size}"] = self.too_large
        for policy, rows in breaches.items():
            if rows.count:
                yield f"policy {policy}: breached on {rows}"
            elif self.undecided.count:
                yield f"policy {policy}: undecided on {self.undecided}"
            else:
                yield f"policy {policy}: kept"

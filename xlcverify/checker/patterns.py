"""A model's regular expression is run only where the work of matching it is bounded.

No claim rests on this part. It keeps a hostile pattern from stalling the check. An attempt at a
match stays within a *run* of the characters that the pattern takes, and in a run of n characters it
has at most factor * n ** degree ways to go.
"""

from __future__ import annotations

import re
import sys

from xlcverify.checker.findings import MALFORMED, need

ONE_CHARACTER = (
    r"\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\\.|[^\]\\])*\]|\\x\w\w|\\u\w{4}|\\U\w{8}"
    r"|\\[dDwWsStnrfv]|\\[^0-9A-Za-z]|[^\\\[()|*+?{^$]"
)
PATTERN_PART = re.compile(
    r"(?:(?P<anchor>\\[bBAZ]|[\^$])"
    rf"|\((?:\?:)?(?P<joint>{ONE_CHARACTER})(?P<joined>{ONE_CHARACTER})[*+]?\)(?=[*+])"
    r"|(?P<opening>\((?:\?:|\?<?[=!]|\?P<\w+>|(?!\?)))|(?P<closing>\))|(?P<bar>\|)"
    rf"|(?P<character>{ONE_CHARACTER}))"
    r"(?:(?P<repeat>[*+?]|\{(?:[0-9]{1,3}|[0-9]{0,3},[0-9]{0,3})\})[?+]?)?",
    re.DOTALL,
)
MOST_MATCHING_STEPS = 200_000_000
UNBOUNDED_PATTERN = "pattern: the work of matching it is not bounded"


def few_repeats(repeat: str) -> int | None:
    """The most that it allows, unless they are many."""
    most = "1" if repeat == "?" else repeat.strip("{}*+").rpartition(",")[2]
    return int(most) if most and int(most) <= 8 else None


class Ways:
    """Those of a group: of its `earlier` alternatives together, and of the one being read."""

    def __init__(self) -> None:
        self.earlier_factor = self.earlier_degree = 0
        self.factor, self.degree = 1, 0

    def multiply(self, factor: int, degree: int) -> None:
        self.factor *= factor
        self.degree += degree
        need(self.factor <= 1000 and self.degree <= 3, UNBOUNDED_PATTERN, MALFORMED)

    def end_alternative(self) -> tuple[int, int]:
        self.earlier_factor += self.factor
        self.earlier_degree = max(self.earlier_degree, self.degree)
        self.factor, self.degree = 1, 0
        return self.earlier_factor, self.earlier_degree


class BoundedPattern:
    def __init__(self, pattern: str) -> None:
        need(len(pattern) <= 500, UNBOUNDED_PATTERN, MALFORMED)
        self.compiled = re.compile(pattern)
        need(self.compiled.groups <= 1, "pattern: it has several groups", MALFORMED)
        self.flags = re.findall(r"^(?:\(\?[aimsu]+\))*", pattern)[0]
        self.characters: list[str] = []
        self.groups = [Ways()]
        position = len(self.flags)
        while position < len(pattern):
            part = PATTERN_PART.match(pattern, position)
            need(part, UNBOUNDED_PATTERN, MALFORMED)
            assert part is not None
            self.read(part)
            position = part.end()
        self.factor, self.degree = self.groups.pop().end_alternative()

    def read(self, part: re.Match[str]) -> None:
        repeat = part["repeat"]
        most = few_repeats(repeat) if repeat else 0
        if part["opening"]:
            self.groups.append(Ways())
        elif part["bar"]:
            self.groups[-1].end_alternative()
        elif part["closing"]:
            factor, degree = self.groups.pop().end_alternative()
            if repeat:
                need(most is not None, UNBOUNDED_PATTERN, MALFORMED)
                factor, degree = (factor + 1) ** (most or 0), degree * (most or 0)
            self.groups[-1].multiply(factor, degree)
        elif part["joint"]:  # As in (?:-\w+)*, which reaches each place in one way.
            both = f"{self.flags}(?={part['joint']}){part['joined']}"
            everything = "".join(map(chr, range(sys.maxunicode + 1)))
            need(not re.search(both, everything), UNBOUNDED_PATTERN, MALFORMED)
            self.characters += [part["joint"], part["joined"]]
            self.groups[-1].multiply(1, 1)
        elif part["character"]:
            self.characters.append(part["character"])
            self.groups[-1].multiply(1 if most is None else most + 1, int(most is None))

    def find_all(self, text: str) -> list[str]:
        """Runs are found by marking each character, which takes no backtracking."""
        taken = re.compile(self.flags + "|".join(self.characters))
        marks = text.translate({ord(c): "x" if taken.fullmatch(c) else " " for c in set(text)})
        steps = self.factor * sum(len(run) ** (self.degree + 1) for run in marks.split())
        need(steps <= MOST_MATCHING_STEPS, UNBOUNDED_PATTERN, MALFORMED)
        return self.compiled.findall(text)

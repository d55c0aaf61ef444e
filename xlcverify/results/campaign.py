"""The result of ``fuzz``."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from xlcverify.claims.verdicts import EXIT_INCONCLUSIVE, EXIT_REFUTED
from xlcverify.results.base import Printable
from xlcverify.support.text import escaped, plural

_WORDS = {"wrong": "Wrong answer", "crash": "Crash", "hang": "Hang"}
_SHOWN_FEATURES = 8


@dataclass(frozen=True, kw_only=True, repr=False)
class Failure(Printable):
    """A shrunk case. ``model`` and ``rows`` are its files' text, and ``seconds`` when it was found."""

    case: int
    kind: str
    property: str
    detail: str
    features: int
    seconds: float
    model: str
    rows: str
    folder: str | None
    replay: str | None

    def _headline(self) -> str:
        return f"{_WORDS[self.kind]} ({self.property}), {escaped(self.detail)}"

    def _lines(self) -> Iterator[str]:
        yield f"Case {self.case:,}: {self._headline()}"
        if self.features <= _SHOWN_FEATURES:
            yield from (f"    {escaped(line)}" for line in (self.model + self.rows).splitlines())
        if self.replay:
            yield f"  Replay: {escaped(self.replay)}"


def _counts(title: str, counts: Mapping[str, int]) -> list[str]:
    text = ", ".join(f"{name} {times:,}".replace(" ", "\0") for name, times in counts.items())
    lines = textwrap.wrap(f"{title}: {text}", 100, subsequent_indent="  ", break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines] if counts else []


@dataclass(frozen=True, kw_only=True, repr=False)
class Campaign(Printable):
    """``properties`` counts the cases on which each held, and ``coverage`` those with each trait.

    ``failures`` has the first case of each sort, out of ``failed``. A replay has no ``seed``.
    """

    target: str
    seed: int | None
    cases: int
    seconds: float
    failed: int
    declined: int
    inconclusive: int
    properties: Mapping[str, int]
    coverage: Mapping[str, int]
    failures: tuple[Failure, ...]
    _doubt: str | None

    @property
    def exit_code(self) -> int:
        if self.failed:
            return EXIT_REFUTED
        return EXIT_INCONCLUSIVE if self.inconclusive or self.declined == self.cases else 0

    @property
    def clean(self) -> bool:
        """True only if cases were checked, and every one was settled without a failure."""
        return self.exit_code == 0

    def to_dict(self) -> dict[str, Any]:
        record = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return record | {"failures": [vars(f).copy() for f in self.failures], "clean": self.clean}

    def _open_point(self) -> str | None:
        if self.declined == self.cases:
            return "the target declined every case, so nothing was checked"
        return self._doubt and f"not every claim was settled: {self._doubt}"

    def _lines(self) -> Iterator[str]:
        for failure in self.failures:
            yield f"{failure}\n"
        yield from _counts("Held", self.properties)
        yield from _counts("Covered", self.coverage)
        if point := self._open_point():
            yield f"Inconclusive: {point}"
        counts = {"failed": self.failed, "inconclusive": self.inconclusive}
        parts = [f"{times:,} {word}" for word, times in counts.items() if times]
        parts += ["clean"] if self.clean else []
        parts += [f"{self.declined:,} declined"] if self.declined else []
        source = "replayed" if self.seed is None else f"from seed {self.seed}"
        rate = f"{self.seconds:.1f} s, {self.cases / self.seconds:.3g} a second"
        yield (
            f"{plural(self.cases, 'case')} {source} against {escaped(self.target)} ({rate}): "
            + ", ".join(parts)
        )

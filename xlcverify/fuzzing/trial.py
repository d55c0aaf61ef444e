"""One row of a case, with what the properties share: the product's view of it, and the truth."""

import random
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from xlcverify.claims.statements import Kind
from xlcverify.formats.models.loading import load_model
from xlcverify.fuzzing.reference import BinaryTruth
from xlcverify.fuzzing.specimen import Specimen
from xlcverify.fuzzing.truths import truth_of
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R, Result
from xlcverify.results.certificate import Certificate
from xlcverify.support.bit_sets import select
from xlcverify.support.text import literal
from xlcverify.tasks.case import Case
from xlcverify.tasks.certify import Certify
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import Settings

_T = TypeVar("_T")
_MOST_POINTS = 150


class WrongError(Exception):
    """A property does not hold."""


class InapplicableError(Exception):
    """The case is too large for a property, or of another kind, or the target declines it."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise WrongError(complaint)


def require_equal(what: str, found: object, true: object) -> None:
    if found != true:
        raise WrongError(f"{what}: got {found!s:.200}, expected {true!s:.200}")


def require_certified(result: Result) -> None:
    for obligation in result.obligations:
        require(
            obligation.status == "confirmed",
            f"{obligation.claim} is {obligation.status}: {obligation.detail}",
        )
    require_equal("the verdict", result.verdict, "certified")


class Trial:
    """A campaign tries a few of each property's probes. Without ``draw`` all are tried, as in a replay."""

    def __init__(
        self, specimen: Specimen, model: Model, raw: RawRow, draw: random.Random | None
    ) -> None:
        self.cells = specimen.rows[raw.number - 1]
        self.specimen = Specimen(specimen.document, [self.cells])
        self.model, self.raw, self._draw = model, raw, draw
        self.truth = truth_of(specimen.document, self.cells)

    def of(self, specimen: Specimen) -> "Trial":
        """The same row, in a variant of this trial's own specimen."""
        (raw,) = specimen.raw_rows()
        return Trial(specimen, load_model(specimen.document), raw, self._draw)

    def some(self, probes: Iterable[_T], few: int) -> list[_T]:
        probes = list(probes)
        return self._draw.sample(probes, few) if self._draw and len(probes) > few else probes

    def run(
        self, task: Callable[[Case], R], *, check: bool = False, versus: str | None = None
    ) -> R:
        return Job(self.model, task, Settings(check=check, versus=versus)).strictly(self.raw)

    def fresh_case(self) -> Case:
        return Case(self.model, self.raw, Settings(check=False))

    @cached_property
    def case(self) -> Case:
        return self.fresh_case()

    def true_sets(self, kind: Kind) -> list[int]:
        if not self.truth.listable:
            raise InapplicableError
        return self.truth.sets[kind]

    def binary(self) -> BinaryTruth:
        if not isinstance(self.truth, BinaryTruth):
            raise InapplicableError
        return self.truth

    def countable(self) -> BinaryTruth:
        if len(self.cells) > 6 or self.binary().points() > _MOST_POINTS:
            raise InapplicableError
        return self.binary()

    @cached_property
    def certificate(self) -> Certificate:
        self.true_sets("axp")
        return self.run(Certify(for_bundle=True), check=True)

    def names(self, mask: int) -> list[str]:
        return list(select(self.model.feature_names, mask))

    def shown(self, mask: int) -> str:
        return "{" + ", ".join(map(literal, self.names(mask))) + "}"

    def require_sets(self, what: str, found: Iterable[int], true: Iterable[int]) -> None:
        found, true = list(found), set(true)
        for word, masks in (("wrongly has", set(found) - true), ("lacks", true - set(found))):
            require(not masks, f"{what} {word} {self.shown(min(masks, default=0))}")
        require(len(found) == len(true), f"{what} has a set twice")

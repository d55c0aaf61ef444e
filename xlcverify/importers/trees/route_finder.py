"""Each input column's domain, and its route to the trees: as a number, or as a category through encoders."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import asking
from xlcverify.importers.formulas.refusals import of_column
from xlcverify.importers.reading_rules import other_nulls
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.surveys import limits_of, short_margin
from xlcverify.importers.terms import Term, categorical, unused
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.monotone_steps import monotone_inputs
from xlcverify.importers.trees.nodes import Test, tests_of
from xlcverify.importers.trees.routes import Inputs, Route, Steps
from xlcverify.importers.trees.zeros import Zone
from xlcverify.importers.trees.zone_routes import zones_to_set_apart
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Binned
from xlcverify.model.reading_rules import Limits, Null
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


def _differing(steps: Steps, index: int, missing: Inputs, null: object) -> list[int]:
    found = steps.accepted(index, null)
    is_same = found is None or np.array_equal(
        np.asarray(found), np.asarray(missing), equal_nan=True
    )
    return [] if is_same else [index]


def _is_raw(term: Term) -> bool:
    return all(output.form == "linear" and output.is_raw for output in term.outputs.values())


def _require_bins_in_order(steps: Steps, index: int, term: Term, tests: Sequence[Test]) -> None:
    """An encoder after the bins can shuffle them, and bisection would then find one crossing of several."""
    edges = sorted({edge for output in term.outputs.values() for edge in output.edges})
    if len(edges) < 2:
        return
    span = edges[-1] - edges[0]
    middles = (low / 2 + high / 2 for low, high in pairwise(edges))
    rows = steps.numbers(index, [edges[0] - span, *middles, edges[-1] + span])
    for test in tests:
        lefts = [test.goes_left(value) for value in rows[:, test.input].tolist()]
        if np.count_nonzero(np.diff(lefts)) > 1:
            raise InputError(
                f"column {quoted(term.name)}: the steps take its bins out of their order, so a split on them "
                "is no split on the column; give the trees the bins' numbers, or the column itself"
            )


def _require_one_float_type(sample: Sample, outputs: Sequence[Output]) -> None:
    types = {sample.column(i).dtype for i in range(len(sample.names))}
    scales = any(o.form in ("linear", "formula") and not o.is_raw for o in outputs)
    small = any(t.kind in "iu" and t.itemsize < 4 for t in types)
    if scales and small and np.dtype(np.float32) in types:
        raise InputError(
            "the steps compute in float32 only while the integer columns stay small; "
            "give the numeric columns one float type, and fit again"
        )


class RouteFinder:
    """Finding the routes also fills in ``other_nulls``, ``limits``, ``margins`` and ``zones``.

    The last are the zones of zeros that ``trees`` must still set apart.
    """

    def __init__(
        self,
        ensemble: Ensemble,
        outputs: Sequence[Output],
        sample: Sample,
        transform: Callable[[Any], Any],
        *,
        has_steps: bool,
        unseen: bool,
    ) -> None:
        self._ensemble, self._outputs, self._sample = ensemble, outputs, sample
        self._transform, self._has_steps, self._unseen = transform, has_steps, unseen
        self._known_steps: Steps | None = None
        is_sparse = has_steps and self._steps.is_sparse
        self._all_zones = ensemble.zones(is_sparse=is_sparse)
        self._takes_nan = ensemble.takes_nan(is_sparse=False)
        self.trees = ensemble.trees_for(is_sparse=is_sparse)
        self.zones: dict[int, Zone] = {}
        self.other_nulls: dict[str, tuple[Null, ...]] = {}
        self.limits: dict[str, Limits] = {}
        self.margins: dict[str, Fraction] = {}

    @property
    def _steps(self) -> Steps:
        """An estimator that is alone and has no encoder need not be asked."""
        if self._known_steps is None:
            with asking("the data"):
                self._known_steps = Steps(self._sample, self._transform, self._ensemble)
        return self._known_steps

    def _encoded(self, index: int, term: Term) -> Route:
        steps = self._steps
        unseen = self._unseen and term.data.dtype != bool
        missing = steps.accepted(index, term.null) if unseen or term.absent else None
        if missing is not None:
            differing = partial(_differing, steps, index, missing)
            self.other_nulls |= other_nulls({index: term.name}, differing)
        other = steps.accepted(index, term.unseen()) if unseen and term.lists_every_case else None
        if other is not None and any(o.form != "coded" for o in term.outputs.values()):
            raise InputError("it is both a category and a number; leave unseen categories out")
        zeros = (None if found is None else ZERO for found in (other, missing))
        domain = categorical(term.name, term.categories, [ZERO] * len(term.categories), *zeros)
        with asking("its categories"):
            inputs = dict(zip(domain.weights, steps.inputs(index, term.categories), strict=True))
        return Route(domain, missing, inputs, other)

    def _require_plain_number(self, term: Term, tests: Sequence[Test]) -> None:
        outputs, is_raw = list(term.outputs.values()), _is_raw(term)
        is_changed = not is_raw or any(output.imputed for output in outputs)
        if term.codes or (is_changed and math.isfinite(self._ensemble.missing_code)):
            raise InputError(
                "it is transformed, and some of its numbers count as missing; "
                "fit it again with NaN for missing"
            )
        if max(Counter(map(id, outputs)).values()) > 1 and not is_raw:
            raise InputError(
                "it is binned into one-hot columns; use encode='ordinal', or let the trees bin it"
            )
        # With two levels, any test changes sides only once.
        as_categories = (term.outputs[test.input] for test in tests if test.codes is not None)
        if any(output.form != "stepped" or len(output.edges) > 1 for output in as_categories):
            raise InputError(
                "the trees take its bins, or a function of it, as categories; "
                "let them take it as a number, and fit again"
            )

    def _zones_of(self, tests: Sequence[Test]) -> dict[int, Zone]:
        tested = sorted({test.input for test in tests} & self._all_zones.keys())
        return {place: self._all_zones[place] for place in tested}

    def _grid(self, index: int, term: Term, *, has_zones: bool) -> Grid:
        is_whole = term.data.dtype.kind in "iu"
        if not self._has_steps:
            is_whole = self._ensemble.is_whole(self._sample, index)
        # Steps leave a zero out before the trees round, so a number that rounds to 0 is no zero.
        only_rounded = self._ensemble.is_float32 and _is_raw(term) and (is_whole or not has_zones)
        is_narrow = only_rounded or term.data.dtype == np.float32
        return Grid("float32" if is_narrow else "float64", is_whole)

    def _missing(self, index: int, term: Term) -> Inputs | None:
        if self._has_steps:
            return self._steps.accepted(index, math.nan)
        return dict.fromkeys(term.outputs, math.nan) if self._takes_nan else None

    def _numeric(self, index: int, term: Term, tests: Sequence[Test]) -> Route:
        self._require_plain_number(term, tests)
        grid = self._grid(index, term, has_zones=bool(self._zones_of(tests)))
        missing = self._missing(index, term)
        code = self._ensemble.missing_code
        has_code = math.isfinite(code) and (code.is_integer() or not grid.integer)
        takes_missing = missing is not None and (self._unseen or bool(term.absent))
        domain = Binned(
            name=term.name,
            grid=grid,
            edges=(),
            weights=(ZERO,),
            missing=ZERO if takes_missing else None,
            special={Fraction(code): ZERO} if has_code else {},
        )
        return Route(domain, missing)

    def _place_thresholds(
        self, index: int, term: Term, tests: Sequence[Test], route: Route
    ) -> None:
        assert isinstance(route.domain, Binned)
        grid, zones = route.domain.grid, self._zones_of(tests)
        at_zones = (test for place, zone in zones.items() for test in zone.tests(place))
        wanted = list(dict.fromkeys([*tests, *at_zones]))
        if term.has_formula:
            with of_column(index, term.name):
                self._through_formulas(index, term, wanted, route)
        elif wanted and not _is_raw(term):
            with asking(f"any number as {quoted(term.name)}"):
                _require_bins_in_order(self._steps, index, term, wanted)
                route.crossings = self._steps.crossings(index, wanted, grid)
        elif wanted and not self._ensemble.is_float32:
            # These trees see a number as it is, so its rounding or its filling in can cross an edge.
            is_filled = any(output.imputed for output in term.outputs.values())
            if is_filled or grid.inputs == "float32":
                self.margins[term.name] = ZERO
        self.zones |= zones_to_set_apart(route, zones, tests)

    def _through_formulas(self, index: int, term: Term, tests: list[Test], route: Route) -> None:
        assert isinstance(route.domain, Binned)
        (least, greatest), margin = term.unwrapped(), 0.0
        for own, found in monotone_inputs(term, self._steps, tests):
            ends = found.first, found.last
            if own:
                route.crossings |= self._steps.crossings(index, own, route.domain.grid, ends)
            least, greatest = max(least, found.least), min(greatest, found.greatest)
            margin = max(margin, found.margin)
        self.margins[term.name] = short_margin(margin)
        if math.isfinite(least) or math.isfinite(greatest):
            self.limits[term.name] = limits_of(least, greatest)

    def _route(self, index: int, term: Term, tests: Sequence[Test]) -> Route:
        if not term.outputs:
            return Route(unused(term.name), None)
        if self._has_steps:
            is_categorical = term.is_categorical
        elif own := self._ensemble.own_route(self._sample, index, tests, unseen=self._unseen):
            return own
        else:
            is_categorical = any(output.form == "coded" for output in term.outputs.values())
        return self._encoded(index, term) if is_categorical else self._numeric(index, term, tests)

    def routes(self) -> list[Route]:
        sample = self._sample
        if self._has_steps:
            _require_one_float_type(sample, self._outputs)
        outputs: defaultdict[int, dict[int, Output]] = defaultdict(dict)
        for place, output in enumerate(self._outputs):
            outputs[output.source][place] = output
        tests: defaultdict[int, list[Test]] = defaultdict(list)
        for test in dict.fromkeys(tests_of(nodes for own in self.trees for nodes in own)):
            tests[self._outputs[test.input].source].append(test)
        routes = []
        for index, name in enumerate(sample.names):
            term = Term(name, sample.column(index), outputs[index], (), (), usual_null=sample.null)
            with located(f"column {quoted(name)}"):
                route = self._route(index, term, tests[index])
            if isinstance(route.domain, Binned):
                self._place_thresholds(index, term, tests[index], route)
            routes.append(route)
        return routes

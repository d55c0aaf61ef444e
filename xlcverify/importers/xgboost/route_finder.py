"""Each input column's domain, and its route to the booster: as a number, a native category, or through encoders."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import asking
from xlcverify.importers.formulas.refusals import of_column
from xlcverify.importers.reading_rules import other_nulls
from xlcverify.importers.sample import Column, Sample, is_absent
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.surveys import limits_of, short_margin
from xlcverify.importers.terms import Term, categorical, unused
from xlcverify.importers.xgboost.booster import Booster, Node
from xlcverify.importers.xgboost.monotone_steps import monotone_inputs
from xlcverify.importers.xgboost.routes import Inputs, Route, Steps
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


def _category_order(series: Any) -> list[Any]:
    """The categories that a pandas column or a Polars Enum declares, if any."""
    declared = getattr(getattr(series, "dtype", None), "categories", None)
    return list(declared.to_list()) if hasattr(declared, "to_list") else []  # type: ignore[union-attr]


class RouteFinder:
    """Finding the routes also fills in ``other_nulls``, ``limits``, ``margins`` and ``categories``.

    The last has the names of each native categorical column, in the order of their codes.
    """

    def __init__(
        self, booster: Booster, outputs: Sequence[Output], missing: float, unseen: bool
    ) -> None:
        self._booster, self._outputs = booster, outputs
        self._missing, self._unseen = missing, unseen
        self.categories: dict[int, list[Any]] = {}
        self.other_nulls: dict[str, tuple[Null, ...]] = {}
        self.limits: dict[str, Limits] = {}
        self.margins: dict[str, Fraction] = {}

    def _native(
        self, index: int, name: str, data: Column, nodes: list[Node], order: Sequence[Any]
    ) -> Route:
        present = data[~is_absent(data)].tolist()
        values = self._booster.categories(index, order, sorted(set(map(str, present))))
        if values is None:
            raise InputError(
                "XGBoost stored its non-ASCII categories garbled; give the data that it was fitted on"
            )
        if self._booster.lost_categories and not (values := values or list(order)):
            raise InputError(
                "XGBoost before 3.1 did not store its categories; "
                "import it in Python with the frame that it was fitted on, or fit it again"
            )
        if "" in values and len(present) < len(data):
            raise InputError(
                "it has empty and missing cells, which a table cannot tell apart; name the empty one"
            )
        if not values and not all(isinstance(v, int | float) and v == int(v) for v in present):
            raise InputError(
                "it was fitted on whole-number codes, and the data has others; give the codes"
            )
        codes: Sequence[int] = range(len(values))
        other = None
        if values:
            self.categories[index] = values
        else:  # It was fitted on bare codes, and takes any.
            listed = {code for node in nodes for code in node.codes or ()} | {
                int(v) for v in present
            }
            values = list(codes := sorted(listed or {0}))
            other = {index: codes[-1] + 1.0} if self._unseen else None
        missing = {index: math.nan} if self._unseen or len(present) < len(data) else None
        domain = categorical(
            name, values, [ZERO] * len(values), ZERO if other else None, ZERO if missing else None
        )
        return Route(
            domain,
            missing,
            {
                label: {index: math.nan if code == self._missing else float(code)}
                for label, code in zip(domain.weights, codes, strict=True)
            },
            other,
        )

    def _encoded(self, index: int, term: Term, steps: Steps) -> Route:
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
        inputs = dict(zip(domain.weights, steps.inputs(index, term.categories), strict=True))
        return Route(domain, missing, inputs, other)

    def _numeric(
        self, index: int, term: Term, steps: Steps | None, nodes: list[Node], sparse: bool
    ) -> Route:
        outputs = list(term.outputs.values())
        is_raw = all(output.form == "linear" and output.is_raw for output in outputs)
        codes = [0.0] * sparse + [self._missing] * math.isfinite(self._missing)
        if term.codes or (codes and (not is_raw or any(output.imputed for output in outputs))):
            raise InputError(
                "it is transformed, and some of its numbers count as missing; "
                "fit it again with NaN for missing, and with sparse_threshold=0 on a ColumnTransformer"
            )
        if max(Counter(map(id, outputs)).values()) > 1 and not is_raw:
            raise InputError(
                "it is binned into one-hot columns; use encode='ordinal', or let the trees bin it"
            )
        whole = (
            term.data.dtype.kind in "iu" if steps else self._booster.types[index] in ("int", "i")
        )
        narrow = is_raw or term.data.dtype == np.float32
        missing = steps.accepted(index, math.nan) if steps else {index: math.nan}
        takes_missing = missing is not None and (self._unseen or bool(term.absent))
        domain = Binned(
            name=term.name,
            grid=Grid("float32" if narrow else "float64", whole),
            edges=(),
            weights=(ZERO,),
            missing=ZERO if takes_missing else None,
            special={Fraction(code): ZERO for code in codes if not whole or code.is_integer()},
        )
        if not steps or not nodes or is_raw or term.has_formula:
            return Route(domain, missing)
        return Route(domain, missing, crossings=steps.crossings(index, nodes, domain.grid))

    def _through_formulas(
        self, index: int, term: Term, steps: Steps, nodes: list[Node], route: Route
    ) -> None:
        assert isinstance(route.domain, Binned)
        (least, greatest), margin = term.unwrapped(), 0.0
        for own, found in monotone_inputs(term, steps, nodes):
            ends = found.first, found.last
            if own:
                route.crossings |= steps.crossings(index, own, route.domain.grid, ends)
            least, greatest = max(least, found.least), min(greatest, found.greatest)
            margin = max(margin, found.margin)
        self.margins[term.name] = short_margin(margin)
        if math.isfinite(least) or math.isfinite(greatest):
            self.limits[term.name] = limits_of(least, greatest)

    def routes(self, sample: Sample, transform: Callable[[Any], Any] | None) -> list[Route]:
        with asking("the data"):
            steps = Steps(sample, transform, self._missing) if transform else None
        outputs: defaultdict[int, dict[int, Output]] = defaultdict(dict)
        for place, output in enumerate(self._outputs):
            outputs[output.source][place] = output
        nodes: defaultdict[int, list[Node]] = defaultdict(list)
        for node in (
            n for own in self._booster.trees for tree in own for n in tree if isinstance(n, Node)
        ):
            nodes[self._outputs[node.input].source].append(node)
        series = [sample.given[label] for label in getattr(sample.given, "columns", ())]
        types = {sample.column(i).dtype for i in range(len(sample.names))} if steps else set()
        scales = any(o.form in ("linear", "formula") and not o.is_raw for o in self._outputs)
        small = any(t.kind in "iu" and t.itemsize < 4 for t in types)
        if scales and small and np.dtype(np.float32) in types:
            raise InputError(
                "the steps compute in float32 only while the integer columns stay small; "
                "give the numeric columns one float type, and fit again"
            )
        routes = []
        for index, name in enumerate(sample.names):
            column = sample.column(index)
            term = Term(name, column, outputs[index], (), (), usual_null=sample.null)
            with located(f"column {quoted(name)}"):
                if not term.outputs:
                    routes.append(Route(unused(name), None))
                elif steps and term.is_categorical:
                    routes.append(self._encoded(index, term, steps))
                elif not steps and self._booster.types[index] == "c":
                    order = _category_order(series[index]) if series else []
                    routes.append(self._native(index, name, column, nodes[index], order))
                else:
                    sparse = steps is not None and steps.is_sparse
                    routes.append(self._numeric(index, term, steps, nodes[index], sparse))
            if steps and term.has_formula and not term.is_categorical:
                with of_column(index, name):
                    self._through_formulas(index, term, steps, nodes[index], routes[-1])
        return routes

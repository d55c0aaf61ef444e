"""Which values of a numeric column give a zero that the trees take for missing, and how the model says so."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from xlcverify.importers.trees.nodes import Test
from xlcverify.importers.trees.routes import Crossing, Route
from xlcverify.importers.trees.zeros import Zone
from xlcverify.model.numeric import ZERO, Binned


def _only_value(route: Route, place: int, zone: Zone, tests: Sequence[Test]) -> Fraction | None:
    """The one value that is in the zone, if it can be a missing code."""
    assert isinstance(route.domain, Binned)
    (one, _), (other, _) = map(route.threshold, zone.tests(place))
    if one is None or other is None:
        return None
    value, after = sorted((one, other))
    if route.domain.grid.beside(value, 1, strictly=True) != after:
        return None
    is_filled_in = route.missing is not None and not math.isnan(route.missing[place])
    if is_filled_in and route.domain.missing is not None:
        return None
    edges = {route.threshold(test)[0] for test in tests}
    return None if {value, after} <= edges else value  # No bin may hold only a code.


def zones_to_set_apart(
    route: Route, zones: Mapping[int, Zone], tests: Sequence[Test]
) -> dict[int, Zone]:
    """Of the zones of the inputs that these tests read. The route is changed to deal with the rest."""
    domain, left_over = route.domain, {}
    assert isinstance(domain, Binned)
    for place, zone in zones.items():
        at_lower, at_upper = map(route.threshold, zone.tests(place))
        # Floats of another width may reach a zone that these do not, and edges there say so.
        if at_lower == at_upper and (at_lower[0] is None or domain.grid.integer):
            continue
        if at_lower[0] is None and at_upper[0] is None:  # Every number is in it.
            own = (test for test in tests if test.input == place)
            route.crossings |= {test: Crossing(None, test.missing_left) for test in own}
            continue
        is_alone = all(test.input == place for test in tests)
        code = _only_value(route, place, zone, tests) if is_alone else None
        if code is None:
            left_over[place] = zone
        else:
            route.domain = replace(domain, special={**domain.special, code: ZERO})
            route.missing = None
    return left_over

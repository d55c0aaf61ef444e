"""Evidence for a property that is false. Each is one leaf, with the weights that come nearest to convincing."""

from collections.abc import Iterator
from fractions import Fraction

from xlcverify.claims.case_splits import CaseSplits, Leaf, Steps
from xlcverify.engine.properties.cases import Case, cases_of
from xlcverify.engine.properties.search import search
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import Systems
from xlcverify.results.proof import Proof
from xlcverify.support.budget import Budget
from xlcverify.tasks.prove.refutation import cuts_of

_MOST_DIVISIONS = 2000


def _false_steps(case: Case) -> Iterator[Steps]:
    places = range(len(case.inequalities))

    def weights(*chosen: int | None) -> tuple[Fraction, ...]:
        return tuple(Fraction(place in chosen) for place in places)

    yield []
    yield [Leaf()]
    yield [Leaf(weights())]
    yield [Leaf(tuple(-weight for weight in weights(places[-1])))]
    yield [Leaf(weights(places[-1]), window=places[-1])]
    yield [Leaf(weights(case.twin or 0))]
    yield [Leaf(weights(case.twin, places[-1]), window=case.twin)]


def forged_splits(proof: Proof) -> Iterator[CaseSplits]:
    """The cases that hold have their true steps. The last forgery has no cuts."""
    space = Space(proof._subject.models, proof._claim, Budget())
    systems, options = Systems(space, Budget()), []
    for case in cases_of(space):
        steps = search(systems.of(case), space.whole, Budget(), _MOST_DIVISIONS).steps
        options.append([own if steps is None else steps for own in _false_steps(case)])
    for cases in zip(*options, strict=True):
        yield CaseSplits(cuts_of(space), cases)
    yield CaseSplits({}, [own[-1] for own in options])

"""A property's result as one line of a frame."""

from xlcverify.results.flat import Layout
from xlcverify.results.proof import Proof
from xlcverify.support.typed_columns import Cell, Column


def _line(proof: Proof) -> list[Cell]:
    example = proof.counterexample
    open_points = [o.detail for o in proof.obligations if o.status == "unknown"]
    return [
        proof.name,
        proof.property,
        proof.verdict,
        " | ".join(proof.domain),
        None if example is None else " ".join(map(str.strip, proof._example_lines(example))),
        " | ".join([*map(str.strip, proof._measures()), *open_points, *proof.warnings]),
    ]


_NAMES = ("name", "property", "verdict", "domain", "counterexample", "notes")
PROOFS_LAYOUT = Layout([Column(name) for name in _NAMES], _line)

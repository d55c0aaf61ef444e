"""The proof that every other claim about a curved term rests on: where it rises, and where it falls."""

from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.rows import Row
from xlcverify.support.budget import Budget
from xlcverify.support.text import plural


def prove_shapes(row: Row, budget: Budget) -> str:
    """With several classes, the curves that matter are the prediction's less each rival's."""
    versus_rows = [row.versus(rival) for rival in row.rivals()]
    curves = [f for versus in versus_rows for f in versus.model.features if isinstance(f, Curved)]
    intervals = sum(len(curve.prove_shape(budget)) for curve in curves)
    return f"the curved terms are monotone on each of {plural(intervals, 'interval')}"

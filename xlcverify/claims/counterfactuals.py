"""Another tool's changed row, such as DiCE's."""

from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.statements import Claim, Minimality


@dataclass(frozen=True)
class Counterfactual(Claim):
    """These values, one for each column, are a possible row of another class: ``label``, if that is stated.

    If it is ``minimal`` in the local sense, no one change can be undone. In the other two senses,
    the features that change are a CXp, or a smallest CXp.
    """

    values: tuple[str | Fraction | None, ...]
    label: str | None = None
    minimal: Minimality | None = None

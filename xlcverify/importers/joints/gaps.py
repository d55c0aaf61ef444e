"""Which columns' missing values make a formula's value missing."""

from collections.abc import Collection

from xlcverify.model.blocks.formulas import Call, Column, Formula


def unfilled(formula: Formula) -> set[str]:
    """The columns of which each, if it is missing, makes the formula missing."""
    if isinstance(formula, Column):
        return {formula.name}
    if not isinstance(formula, Call):
        return set()
    sets = [unfilled(operand) for operand in formula.operands]
    return sets[0] & sets[1] if formula.operator == "fill" else set().union(*sets)


def needed(formula: Formula, with_gaps: Collection[str]) -> set[str]:
    """Columns which, if none is missing, give the formula a value.

    Where one column fills another's gap, either will do. One that is not ``with_gaps`` in the data is preferred.
    """
    if isinstance(formula, Column):
        return {formula.name}
    if not isinstance(formula, Call):
        return set()
    sets = [needed(operand, with_gaps) for operand in formula.operands]
    if formula.operator == "fill":
        return min(reversed(sets), key=lambda names: (bool(names), not names.isdisjoint(with_gaps)))
    return set().union(*sets)

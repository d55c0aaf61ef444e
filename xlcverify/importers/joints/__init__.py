"""Outputs that read several columns: from their graphs to joint terms.

``splitting`` takes each apart into what single columns add, which goes to their own features, and the rest.
``translation`` turns the rest into formulas, and ``jumps`` does so where it is cut at edges. ``ranges``
bounds the formulas' values and their rounding. ``terms`` runs these, and weighs the result.
"""

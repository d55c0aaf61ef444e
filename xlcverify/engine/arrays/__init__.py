"""The engine for whole tables of a binary additive model, in arrays of floats.

It finds just what ``engine/threshold`` finds. Every comparison of floats has a proven bound on its error, and a row
for which one falls within that bound is marked as *in doubt*. Such a row is then done again, exactly.
"""

"""The counting oracle: the minimal sets that reach a threshold are the paths of a layered graph.

Take the gaps in descending order, one to a layer, and let a state be the amount that is still needed. From a
need above 0 a path takes the gap or skips it. From a need of 0 or less it only skips. A path that ends with
nothing needed is a set that reaches the threshold, and did not without its last and least gap, so it is minimal.
Every minimal set is such a path. Rounding a need up to the next sum of the remaining gaps changes
no path, and folds the graph. The paths that take a gap are those to a state times those onward from where it leads.

``encodings/README.md`` specifies it. It shares neither code nor method with ``engine/counting``.
"""

"""Functions of one column: from the code that computes them to exact terms.

``tracing`` runs a function on stand-ins for its table, which gives a ``graph`` for each output.
``stretches`` cuts the column's range where a graph changes branch, and ``settling`` asks the fitted
steps wherever rounding decides that. ``shapes`` joins a column's outputs, and ``features`` weighs them.
"""

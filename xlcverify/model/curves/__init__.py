"""Terms that are curved functions of one column: their formulas, their values, and where they turn."""

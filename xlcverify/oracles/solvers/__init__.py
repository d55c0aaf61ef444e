"""The questions put to Z3 and PySAT, and exhaustive counting."""

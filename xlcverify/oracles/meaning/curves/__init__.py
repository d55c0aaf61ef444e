"""Curved terms: this is the oracle called ``intervals``, which ``encodings/README.md`` specifies.

It reads each formula from its text, and proves by outward-rounded arithmetic that the domain falls
into intervals on each of which the term is monotone. A floor is then a term at an interval's end.
"""

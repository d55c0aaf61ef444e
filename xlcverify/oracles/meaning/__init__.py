"""What a model means, said a second time for the oracles alone.

The engine takes ranges, differences between classes and predictions from ``xlcverify.model``. If
the oracles did too, one faulty line there would mislead both, and its results would be certified.
So this package follows ``docs/model-file.md`` by its own code, and the oracles use nothing else.
It has the same words as ``xlcverify.model``, and must never share a function with it.

``stored`` is the only module that sees the model's classes, and it copies just the fields that a
model file holds. A new kind of feature is a subclass of ``features.Feature``, an entry in
``stored``, and its cases in ``solvers/lemmas.py``.
"""

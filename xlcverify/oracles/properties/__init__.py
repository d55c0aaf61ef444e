"""Confirming claims about a whole model, as ``encodings/properties.md`` specifies.

That a property fails is confirmed by scoring the rows of its counterexample (``rows``). That it holds
is confirmed by replaying the engine's case splits (``replay``). The cases, the domain and every bound
are worked out here, so wrong splits can only fail to convince.
"""

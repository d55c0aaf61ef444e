"""``explain`` and ``reasons``, unchecked, for a batch of rows at a time, with the same results."""

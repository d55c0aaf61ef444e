"""``explain`` and ``reasons``, unchecked, for a batch of rows at a time. The results are those of the tasks themselves."""

"""A binary additive model, where a row comes down to one threshold over integers."""

"""The probability that a prediction stays when some features are free, and PAXps."""

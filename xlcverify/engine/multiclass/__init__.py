"""An additive model of several classes, which is one threshold for each other class."""

"""Tables in files and in Python objects, as rows for a model."""

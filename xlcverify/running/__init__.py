"""Rows to workers to sinks: the one pipeline behind both the API and the commands."""

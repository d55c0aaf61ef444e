"""Columns of documents: how they are split into terms, and the features that a row's terms become."""

"""Models with trees, where sufficiency is a search over boxes."""

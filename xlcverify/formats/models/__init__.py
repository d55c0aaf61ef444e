"""Model files, xpxlc's formats, saved estimators and tables of points."""

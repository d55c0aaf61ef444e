"""Reading and writing files: models, xpxlc's formats, tables and frames."""

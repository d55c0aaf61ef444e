"""One judge for each kind of model. It answers all that the checks ask of one row."""

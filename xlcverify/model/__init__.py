"""What a classifier means: its domains, terms and trees, and the rows that it reads."""

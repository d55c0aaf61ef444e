"""Looking in the data for dependence that nobody declared. A finding is a hint, and is never proved."""

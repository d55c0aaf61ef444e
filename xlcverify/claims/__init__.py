"""What can be said of a row or a model, and the obligations and verdicts that follow."""

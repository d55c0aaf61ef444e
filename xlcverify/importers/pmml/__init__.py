"""PMML files: scorecards and regressions, as a graph. Where evaluators differ, this follows JPMML."""

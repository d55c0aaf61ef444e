"""scikit-learn's classifiers, and the steps of its pipelines."""

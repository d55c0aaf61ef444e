"""LightGBM's classifiers, alone or after scikit-learn's steps."""

"""scikit-learn pipelines that take documents."""

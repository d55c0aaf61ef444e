"""ONNX files of linear and naive Bayes pipelines, as a graph."""

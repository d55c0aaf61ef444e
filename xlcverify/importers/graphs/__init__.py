"""A stored model as a graph of plain operations, and the exact model of such a graph.

The readers of PMML and ONNX only translate. All that is said of columns and scores is worked out here.
"""

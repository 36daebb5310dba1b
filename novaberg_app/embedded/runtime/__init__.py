"""Serves a chat model on ONNX Runtime, which picks the best vector instructions of the processor at run time."""

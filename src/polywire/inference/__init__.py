"""Transformer checkpoints on ONNX Runtime."""

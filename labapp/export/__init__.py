"""Takes a network out of the lab: as a NumPy or PyTorch program, or as an ONNX model."""

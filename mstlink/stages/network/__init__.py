"""The network of the `accurate` preset, as a model file holds it. It needs no PyTorch."""

"""Trains the network of the `accurate` preset in PyTorch, and rounds it to 8 bits."""

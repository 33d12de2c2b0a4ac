"""Feature templates as data, and their compilation, with resources, to NumPy arrays."""

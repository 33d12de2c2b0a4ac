"""The model file, and the checks on what it holds."""

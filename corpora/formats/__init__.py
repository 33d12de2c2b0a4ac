"""The input formats: how each is recognised, cut into chunks, read and written."""

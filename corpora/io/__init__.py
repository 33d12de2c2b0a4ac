"""Bytes in and out: input files, their lines, and outputs that appear whole."""

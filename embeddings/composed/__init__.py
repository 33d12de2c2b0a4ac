"""Composed link vectors: a vector for every pair of words, from two vectors for each word."""

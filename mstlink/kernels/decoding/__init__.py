"""Scores in, trees out: the searches over a graph of candidate arcs, and its marginals."""

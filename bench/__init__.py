"""Experiments, the peers that they run beside, and their reports."""

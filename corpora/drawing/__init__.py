"""Draws trees: in the terminal, as SVG, and as a page."""

"""Phrase-structure trees: brackets, n-best lists, head rules and conversion."""

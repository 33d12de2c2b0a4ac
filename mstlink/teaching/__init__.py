"""From a small treebank and raw text to a model with a neural parser's accuracy."""

"""From a treebank to a pipeline."""

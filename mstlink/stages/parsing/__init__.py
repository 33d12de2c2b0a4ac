"""The stages that make the tree: pruner, parser and labeller."""

"""The stages of a pipeline, from characters to labelled trees. Each is a record in a model file."""

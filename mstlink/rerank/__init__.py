"""The constituent reranker: forest, attributes, features, learner and model."""

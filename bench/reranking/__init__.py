"""What links add to the constituent reranker."""

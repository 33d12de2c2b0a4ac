"""Link embeddings, from batches of parsed sentences to a links folder."""

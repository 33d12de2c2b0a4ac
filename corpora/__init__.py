"""Sentences in columnar batches, their readers and writers, tree algebra and scoring."""

"""Processes corpora as one stream, or in resumable shards, locally or on a Dask cluster."""

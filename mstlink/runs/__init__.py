"""Work on whole corpora: as one stream, or in shards that resume, here or on a Dask cluster."""

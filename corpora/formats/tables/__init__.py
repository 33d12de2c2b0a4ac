"""Tables with a document in each row: CSV, TSV, Parquet, and pairs from Python."""

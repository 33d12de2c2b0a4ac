"""mstlink's models for languages other than English, which it finds by their names."""

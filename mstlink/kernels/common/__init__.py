"""What every kernel may need: vector loops, hash tables, Unicode and padded sentences."""

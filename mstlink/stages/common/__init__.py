"""What the stages are built from: words' attributes, lookup tables and the classifier."""

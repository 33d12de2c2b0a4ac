"""The drivers that join linear models to decoders: pruning, parsing and training."""

"""The network in 8 bits: dense layers, the BiLSTM, and the scores of arcs."""

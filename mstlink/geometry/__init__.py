"""The structure-preserving parser of Kádár et al. (2021). Only `model` loads without PyTorch."""

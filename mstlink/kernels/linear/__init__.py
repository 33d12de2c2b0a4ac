"""Linear models of hashed features: scoring, classifying and learning."""

"""The stages before the parser: tokenizer, tagger and lemmatizer."""

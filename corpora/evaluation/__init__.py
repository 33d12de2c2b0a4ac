"""Every score: attachment, tags, tokens and brackets, with significance tests."""

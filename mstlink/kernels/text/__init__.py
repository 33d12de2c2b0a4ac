"""From characters to tokens, spellings and lemmas."""

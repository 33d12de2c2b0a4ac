"""Characters: the forms of a word that a model reads as one."""

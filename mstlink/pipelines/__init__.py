"""The stages put together: whole models, from text to labelled trees."""

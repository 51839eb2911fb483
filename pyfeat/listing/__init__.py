"""Corpora that are listed in tables or by file names, as people keep them."""

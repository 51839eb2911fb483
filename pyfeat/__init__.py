"""Audio to vectors: corpora, archives, the front end, GMMs and i-vectors."""

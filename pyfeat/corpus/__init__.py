"""Corpora: data directories, labels and speaker-disjoint sets."""

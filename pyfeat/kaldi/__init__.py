"""Kaldi's archives and model files."""

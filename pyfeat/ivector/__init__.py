"""Kaldi's total-variability model as batched matrix products."""

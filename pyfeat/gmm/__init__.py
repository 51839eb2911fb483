"""Gaussian mixtures and the training of a UBM."""

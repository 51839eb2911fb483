"""Pretrained speech encoders, and the statistics of their layers."""

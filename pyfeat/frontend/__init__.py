"""Samples to frames: MFCCs, voice activity, deltas and mean normalisation."""

"""Runs steps: fingerprints, locks and local jobs, on the standard library alone."""

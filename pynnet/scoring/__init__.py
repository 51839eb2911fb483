"""Metrics with intervals over speakers, and the tables that show them."""

"""PyTorch networks built from YAML, and the one training loop."""

"""The model folder, and answers for new recordings."""

"""The listening test: people against the model, in the browser."""

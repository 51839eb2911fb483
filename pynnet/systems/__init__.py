"""Systems: everything that is fitted on streams and predicts traits."""

"""Classical models. scikit-learn fits them; what they learn is kept in plain arrays, and numpy
answers from those, so that a model folder holds no pickle and depends on no version of it."""

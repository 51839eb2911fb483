"""The streams of the four further papers, each from an excerpt of speech."""

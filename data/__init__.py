"""Corpora in, one table of utterances out."""

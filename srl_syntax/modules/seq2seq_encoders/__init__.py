"""Sequence encoders, with or without a syntax tree as input."""

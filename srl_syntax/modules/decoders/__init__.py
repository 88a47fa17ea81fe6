"""Decoders, which turn scores into tag sequences or sets of labelled spans."""

"""Parsers, which predict the tags, lemmas and trees of a sentence."""

"""Sentence splitting and tokenization of raw text, with character offsets."""

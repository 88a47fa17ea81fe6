"""Adapters that expose a `Labeller` to AllenNLP, Ray Data, spaCy and HTTP."""

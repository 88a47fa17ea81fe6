"""Pins and patches that make AllenNLP 2.10.1 run on current libraries. Used by the build only."""

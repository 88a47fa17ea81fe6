"""Syntax-based pruning of argument candidates."""

"""Sentences stored as JSON."""

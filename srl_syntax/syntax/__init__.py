"""Algorithms on words and trees."""

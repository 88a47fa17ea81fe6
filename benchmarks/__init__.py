"""Measurements of speed and memory. Run each from the checkout, on an idle machine."""

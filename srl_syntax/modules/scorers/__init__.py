"""Scorers, which map encoded words and spans to role scores."""

"""The metrics of training and validation."""

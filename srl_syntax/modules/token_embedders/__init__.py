"""Token embedders and other word-level input features."""

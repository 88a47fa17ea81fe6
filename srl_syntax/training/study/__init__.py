"""Train and score a grid of models, and test claims against the scores."""

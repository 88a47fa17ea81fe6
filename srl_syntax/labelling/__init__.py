"""Labelling text or sentences with a trained model, for the predictors, server and commands."""

"""Hugging Face encoders: loading, subword tokenization, pooling and feature caching."""

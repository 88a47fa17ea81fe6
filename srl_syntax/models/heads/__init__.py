"""The heads, each of which predicts one layer of a sentence from the backbone's embeddings."""

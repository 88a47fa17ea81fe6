"""BIO-tagged corpora: a column of tags for each predicate, or a line for each predicate."""

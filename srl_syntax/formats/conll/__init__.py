"""The column formats of the CoNLL shared tasks and related corpora, with one row per word."""

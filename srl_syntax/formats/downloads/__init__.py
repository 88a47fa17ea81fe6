"""The open corpora that `srl-syntax data` downloads and assembles. Each module has a `CORPUS`."""

CORPUS_NAMES = ("ewt", "framenet", "propbank_examples", "other_languages", "masc", "gum")

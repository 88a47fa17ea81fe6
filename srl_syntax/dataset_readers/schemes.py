"""Validating that a parser uses the label scheme that the model was trained on."""

from collections.abc import Collection

from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from srl_syntax.dataset_readers.tree_fields import CONSTITUENTS, RELATIONS
from srl_syntax.parsers.parser import Parser

# Two corpora of one scheme differ in rare labels. spaCy's relations and UD's share about half.
_MIN_SHARED_LABEL_FRACTION = 0.85
_MAX_LISTED_LABELS = 8


def validate_label_scheme(
    parser: Parser, layer: str, vocab: Vocabulary, tag_namespace: str | None
) -> None:
    """Raise a `ConfigurationError` if `parser` and `vocab` share too few labels of `layer`.

    `tag_namespace` is the vocabulary namespace of part-of-speech tags, if the model reads them.
    """
    namespace = {"dependencies": RELATIONS, "constituents": CONSTITUENTS}.get(layer, tag_namespace)
    if layer == "lemmas" or namespace not in vocab.get_namespaces():
        return
    model_labels = {
        label
        for label in vocab.get_token_to_index_vocabulary(namespace)
        if not label.startswith("@@")
    }
    parser_labels = set(parser.labels(layer))
    min_shared_count = _MIN_SHARED_LABEL_FRACTION * min(len(model_labels), len(parser_labels))
    if len(model_labels & parser_labels) < min_shared_count:
        raise ConfigurationError(
            f"{type(parser).__name__} gives {layer} in another scheme than the model's: it has "
            f"{_format_labels(parser_labels - model_labels)}, and lacks "
            f"{_format_labels(model_labels - parser_labels)}. "
            "Train on this parser's output, or use another parser"
        )


def _format_labels(labels: Collection[str]) -> str:
    return ", ".join(sorted(labels)[:_MAX_LISTED_LABELS])

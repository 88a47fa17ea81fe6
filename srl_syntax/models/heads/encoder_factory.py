"""Constructing a head's encoders, and validating them against the head and the data."""

from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from allennlp.modules.seq2seq_encoders import PassThroughEncoder

from srl_syntax.dataset_readers.tree_fields import CONSTITUENTS, RELATIONS
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import SyntaxEncoder


def build_encoder(
    lazy_encoder: Lazy[Seq2SeqEncoder], vocab: Vocabulary, input_dim: int
) -> Seq2SeqEncoder:
    """Construct an encoder for `input_dim`, which AllenNLP's own encoders call `input_size`."""
    encoder = lazy_encoder.construct(vocab=vocab, input_dim=input_dim, input_size=input_dim)
    if encoder.get_input_dim() != input_dim:
        raise ConfigurationError(
            f"{type(encoder).__name__} has the input size {encoder.get_input_dim()}, but its input "
            f"has size {input_dim}; leave its input size out of the config"
        )
    return encoder


def build_sequence_encoder(
    lazy_encoder: Lazy[Seq2SeqEncoder], vocab: Vocabulary, input_dim: int
) -> Seq2SeqEncoder:
    """Construct an encoder that must not need a tree."""
    encoder = build_encoder(lazy_encoder, vocab, input_dim)
    if isinstance(encoder, SyntaxEncoder):
        raise ConfigurationError(
            f"{type(encoder).__name__} reads a tree, so it belongs under syntax_encoder"
        )
    return encoder


def build_optional_encoder(
    lazy_encoder: Lazy[Seq2SeqEncoder] | None, vocab: Vocabulary, input_dim: int
) -> Seq2SeqEncoder:
    """Construct a sequence encoder, or a pass-through encoder if `lazy_encoder` is `None`."""
    if lazy_encoder is None:
        return PassThroughEncoder(input_dim)
    return build_sequence_encoder(lazy_encoder, vocab, input_dim)


def build_syntax_encoder(
    lazy_encoder: Lazy[Seq2SeqEncoder], vocab: Vocabulary, input_dim: int
) -> SyntaxEncoder:
    """Construct an encoder that reads a tree. `vocab` must have labels for that type of tree."""
    encoder = build_encoder(lazy_encoder, vocab, input_dim)
    if not isinstance(encoder, SyntaxEncoder):
        raise ConfigurationError(
            f"syntax_encoder must read a tree, but {type(encoder).__name__} does not"
        )
    # The namespace has a padding and an unknown token even if the data has no trees.
    if vocab.get_vocab_size(RELATIONS if encoder.reads == "dependency" else CONSTITUENTS) <= 2:
        raise ConfigurationError(
            f'syntax_encoder has no trees: set the dataset reader\'s `trees` to "{encoder.reads}", '
            "or add a head that predicts them"
        )
    return encoder

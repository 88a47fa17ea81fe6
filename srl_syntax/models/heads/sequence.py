"""The sequence factorization of Li et al. (2021), sections 3.1 and 3.2."""

from typing import Any

from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.encoder_factory import build_encoder
from srl_syntax.models.heads.head import Head
from srl_syntax.models.heads.predicates import PredicateScores
from srl_syntax.models.heads.tagging_head import RoleTaggingHead
from srl_syntax.modules.scorers.mlp import MlpScorer
from srl_syntax.modules.seq2seq_encoders.bilstm import BiLstm


class PredicateTagger(nn.Module):
    """A binary tagger for predicate identification: `encoder`, then a linear layer."""

    def __init__(self, encoder: Seq2SeqEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.output = nn.Linear(encoder.get_output_dim(), 1)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """Map `vectors` (batch_size, num_words, dim) to logits (batch_size, num_words)."""
        return self.output(self.encoder(vectors, mask)).squeeze(-1)


@Head.register("sequence")
class SequenceHead(RoleTaggingHead):
    """An SRL head that tags each word from its hidden state. A separate tagger finds predicates.

    Args:
        predicate_encoder: The encoder of the predicate tagger. The default is a BiLSTM with hidden
            size 100.
    """

    default_scorer = Lazy(MlpScorer)

    def __init__(
        self,
        vocab: Vocabulary,
        predicate_encoder: Lazy[Seq2SeqEncoder] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if self.indicator is None and isinstance(self.scorer, MlpScorer):
            raise ConfigurationError(
                "indicator_dim must be positive, got 0: only the indicator tells the mlp scorer "
                "which word is the predicate"
            )
        self.predicate_tagger = PredicateTagger(
            build_encoder(predicate_encoder, vocab, self.word_dim)
            if predicate_encoder
            else BiLstm(self.word_dim, hidden_size=100)
        )

    def forward(self, encoded: EncodedBatch) -> PredicateScores:
        logits = self.predicate_tagger(encoded.vectors, encoded.mask)
        return PredicateScores(encoded, logits, encoded.mask)

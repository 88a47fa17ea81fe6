"""The tree factorization of Li et al. (2021), sections 3.1 and 3.2."""

from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from torch import nn

from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.head import Head
from srl_syntax.models.heads.predicates import PREDICATE_PRIOR_LOGIT, PredicateScores
from srl_syntax.models.heads.tagging_head import RoleTaggingHead
from srl_syntax.modules.scorers.biaffine import BiaffineScorer

# Approximately the scale of an untrained encoder's hidden states, which the root vector replaces.
_ROOT_STD = 0.05


@Head.register("tree")
class TreeHead(RoleTaggingHead):
    """An SRL head that scores each word against the predicate with a biaffine scorer.

    Predicates are the words that attach to ROOT. To identify them, the sentence is encoded with no
    predicate indicated, and a second biaffine scorer scores each word against a learned vector.

    Args:
        root_dim: The hidden size of the scorer that identifies predicates.
    """

    default_scorer = Lazy(BiaffineScorer)
    # One encoder serves the ROOT row and every predicate's row. At weight 1 the gradient of the
    # latter dominates, and a short training finds no predicate.
    default_predicate_weight = 8.0

    def __init__(self, vocab: Vocabulary, root_dim: int = 100, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.root = nn.Parameter(_ROOT_STD * torch.randn(self.state_dim))
        self.root_scorer = BiaffineScorer(self.state_dim, num_tags=1, hidden_dim=root_dim)
        nn.init.constant_(
            self.root_scorer.get_parameter("pair.argument_term.bias"), PREDICATE_PRIOR_LOGIT
        )

    def forward(self, encoded: EncodedBatch) -> PredicateScores:
        predicate_mask = torch.zeros_like(encoded.mask)
        states = self.encode(encoded.vectors, predicate_mask, encoded.mask, encoded.trees)
        logits = self.root_scorer(states, self.root.expand(len(states), -1)).squeeze(-1)
        return PredicateScores(encoded, logits, encoded.mask)

"""The base class of tag scorers."""

from allennlp.common import Registrable
from torch import Tensor, nn


class TagScorer(nn.Module, Registrable):
    """Scores every tag for every word, given a predicate.

    The model supplies `input_dim` and `num_tags` to a subclass's constructor.
    """

    default_implementation = "mlp"

    def forward(self, words: Tensor, predicates: Tensor) -> Tensor:
        """Return tag scores of shape (num_predicates, num_words, num_tags).

        Args:
            words: Word states of shape (num_predicates, num_words, input_dim).
            predicates: Predicate states of shape (num_predicates, input_dim).
        """
        raise NotImplementedError

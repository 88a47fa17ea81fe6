"""Bilinear and biaffine scorers of (argument, predicate) pairs."""

import torch
from torch import Tensor, nn

from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.scorers.tag_scorer import TagScorer


class Bilinear(nn.Module):
    """Scores each label for an argument `a` and a predicate `p`: `a' W p`.

    Args:
        argument_dim: The size of `a`.
        predicate_dim: The size of `p`.
        num_labels: The number of labels, each with its own `W`.
    """

    def __init__(self, argument_dim: int, predicate_dim: int, num_labels: int) -> None:
        super().__init__()
        scale = (argument_dim * predicate_dim) ** -0.5
        self.bilinear = nn.Parameter(scale * torch.randn(predicate_dim, argument_dim, num_labels))

    def forward(self, arguments: Tensor, predicates: Tensor) -> Tensor:
        """Return scores of shape (num_predicates, num_arguments, num_labels).

        Args:
            arguments: Shape (num_predicates, num_arguments, argument_dim).
            predicates: Shape (num_predicates, predicate_dim).
        """
        return arguments @ self._contract_predicates(predicates)

    def _contract_predicates(self, predicates: Tensor) -> Tensor:
        """Return `W p`, of shape (num_predicates, argument_dim, num_labels).

        Contracting the predicate first is cheaper, because all its arguments share the result.
        """
        return (predicates @ self.bilinear.flatten(1)).unflatten(1, self.bilinear.shape[1:])


class Biaffine(Bilinear):
    """`a' W p + U [a; p] + b` (Dozat and Manning, 2017; Li et al., 2021, equations 1 to 3).

    The arguments are those of `Bilinear`.
    """

    def __init__(self, argument_dim: int, predicate_dim: int, num_labels: int) -> None:
        super().__init__(argument_dim, predicate_dim, num_labels)
        self.argument_term = nn.Linear(argument_dim, num_labels)
        self.predicate_term = nn.Linear(predicate_dim, num_labels, bias=False)

    def forward(self, arguments: Tensor, predicates: Tensor) -> Tensor:
        """Compute `a' (W p + U_a) + (U_p p + b)`, with the shapes of `Bilinear.forward`."""
        # Shape: (num_predicates, argument_dim, num_labels)
        weights = self._contract_predicates(predicates).add_(self.argument_term.weight.T)
        # Shape: (num_predicates, num_labels)
        biases = self.predicate_term(predicates) + self.argument_term.bias
        return torch.baddbmm(biases.unsqueeze(1), arguments, weights)


@TagScorer.register("bilinear")
class BilinearScorer(TagScorer):
    """SpanGCN's scorer: separate ReLU layers for the word and the predicate, then `Bilinear`.

    Args:
        input_dim: The size of the word and predicate states.
        num_tags: The number of tags.
        hidden_dim: The output size of both ReLU layers.
        dropout: The dropout probability after both ReLU layers.
    """

    pair_class = Bilinear

    def __init__(
        self, input_dim: int, num_tags: int, hidden_dim: int = 300, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.argument = nn.Linear(input_dim, hidden_dim)
        self.predicate = nn.Linear(input_dim, hidden_dim)
        self.dropout = Dropout(dropout)
        self.pair = self.pair_class(hidden_dim, hidden_dim, num_tags)

    def forward(self, words: Tensor, predicates: Tensor) -> Tensor:
        """Score every tag for every word. `TagScorer.forward` has the shapes."""
        argument_states = self.dropout(self.argument(words).relu())
        predicate_states = self.dropout(self.predicate(predicates).relu())
        return self.pair(argument_states, predicate_states)


@TagScorer.register("biaffine")
class BiaffineScorer(BilinearScorer):
    """The tree model's scorer: ReLU layers for the word and the predicate, then `Biaffine`.

    Args:
        input_dim: The size of the word and predicate states.
        num_tags: The number of tags.
        hidden_dim: The output size of both ReLU layers.
        dropout: The dropout probability after both ReLU layers.
    """

    pair_class = Biaffine

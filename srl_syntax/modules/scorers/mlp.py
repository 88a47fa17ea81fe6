"""The scorer of the sequence model (Li et al., 2021, section 3.2)."""

from torch import Tensor, nn

from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.scorers.tag_scorer import TagScorer


@TagScorer.register("mlp")
class MlpScorer(TagScorer):
    """A multilayer perceptron over each word's state, which must already encode the predicate.

    Args:
        input_dim: The size of the word states.
        num_tags: The number of tags.
        hidden_dim: The size of each hidden layer.
        num_layers: The number of hidden ReLU layers.
        dropout: The dropout probability after each hidden layer.
    """

    def __init__(
        self,
        input_dim: int,
        num_tags: int,
        hidden_dim: int = 300,
        num_layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for _ in range(num_layers):
            self.layers.extend([nn.Linear(input_dim, hidden_dim), nn.ReLU(), Dropout(dropout)])
            input_dim = hidden_dim
        self.layers.append(nn.Linear(input_dim, num_tags))

    def forward(self, words: Tensor, predicates: Tensor) -> Tensor:
        """Score every tag for every word, ignoring `predicates`; see `TagScorer.forward`."""
        return self.layers(words)

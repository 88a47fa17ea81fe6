"""The alternating highway LSTM of He et al. (2017), which SpanGCN is built on."""

import torch
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn


class HighwayLstmLayer(nn.Module):
    """An LSTM whose output is `r * o * tanh(c) + (1 - r) * W x`, where `r` is a highway gate.

    The arguments are as in `HighwayLstm`.
    """

    def __init__(self, input_dim: int, hidden_size: int, recurrent_dropout: float) -> None:
        super().__init__()
        self._recurrent_dropout = recurrent_dropout
        # The gates i, f, o and r, then the update.
        self.from_input = nn.Linear(input_dim, 5 * hidden_size)
        self.from_hidden = nn.Linear(hidden_size, 5 * hidden_size, bias=False)
        self.carry = nn.Linear(input_dim, hidden_size, bias=False)
        with torch.no_grad():
            for weight in (self.from_input.weight, self.from_hidden.weight, self.carry.weight):
                for block in weight.split(hidden_size):
                    nn.init.orthogonal_(block)
            self.from_input.bias.zero_()
            # The forget gate's bias.
            self.from_input.bias[hidden_size : 2 * hidden_size] = 1

    def forward(self, inputs: Tensor, mask: Tensor, backward: bool) -> Tensor:
        """Return hidden states of shape (num_words, num_rows, hidden_size).

        Args:
            inputs: Shape (num_words, num_rows, input_dim).
            mask: Shape (num_words, num_rows, 1), in the dtype of `inputs`.
            backward: Whether to run from right to left.
        """
        hidden_size = self.carry.out_features
        hidden = cell = inputs.new_zeros(inputs.size(1), hidden_size)
        dropout_mask = nn.functional.dropout(
            torch.ones_like(hidden), self._recurrent_dropout, self.training
        )
        steps = list(zip(self.from_input(inputs), self.carry(inputs), mask, strict=True))
        outputs = []
        for input_term, carry_term, is_word in steps[::-1] if backward else steps:
            gates, update = (input_term + self.from_hidden(hidden)).split(4 * hidden_size, dim=1)
            input_gate, forget_gate, output_gate, highway_gate = gates.sigmoid().chunk(4, dim=1)
            cell = (input_gate * update.tanh() + forget_gate * cell) * is_word
            hidden = carry_term + highway_gate * (output_gate * cell.tanh() - carry_term)
            hidden = hidden * (dropout_mask * is_word)
            outputs.append(hidden)
        return torch.stack(outputs[::-1] if backward else outputs)


@Seq2SeqEncoder.register("highway_lstm")
class HighwayLstm(Seq2SeqEncoder):
    """A stack of highway LSTM layers that alternate between left-to-right and right-to-left.

    AllenNLP's `alternating_lstm` has the same equations, but copies its whole output at each step.

    Args:
        input_dim: The size of the inputs.
        hidden_size: The hidden size of each layer, and the size of the outputs.
        num_layers: The number of layers, each of which runs in one direction.
        recurrent_dropout: The dropout probability on each layer's hidden state, with one mask for
            each sequence.
    """

    def __init__(
        self, input_dim: int, hidden_size: int, num_layers: int = 2, recurrent_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self._input_dim = input_dim
        self._hidden_size = hidden_size
        dims = [input_dim] + [hidden_size] * (num_layers - 1)
        self.layers = nn.ModuleList(
            HighwayLstmLayer(dim, hidden_size, recurrent_dropout) for dim in dims
        )

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return self._hidden_size

    def is_bidirectional(self) -> bool:
        return False

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Map (num_rows, num_words, input_dim) to (num_rows, num_words, hidden_size).

        `mask` has shape (num_rows, num_words). The output is zero for padding.
        """
        states = inputs.transpose(0, 1)
        is_word = mask.T.unsqueeze(2).to(inputs.dtype)
        for depth, layer in enumerate(self.layers):
            states = layer(states, is_word, backward=depth % 2 == 1)
        return states.transpose(0, 1)

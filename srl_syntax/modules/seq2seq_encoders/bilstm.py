"""The sentence encoder of Li et al. (2021), section 3.2."""

import torch
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.nn.hardware import has_bf16_lstm


@Seq2SeqEncoder.register("srl_bilstm")
class BiLstm(Seq2SeqEncoder):
    """A stack of bidirectional LSTM layers.

    Each direction runs over a padded batch; the backward LSTM reads each sequence reversed up to
    its length. Padding therefore never affects a word, and a CPU can use the fused LSTM kernel,
    which does not support packed sequences.

    Args:
        input_dim: The size of the inputs.
        hidden_size: The hidden size of each direction. The output is twice this size.
        num_layers: The number of layers.
        dropout: The dropout probability between layers.
        recurrent_dropout: The dropout probability between time steps, with one mask for each
            sequence. It requires a Python loop over the time steps, which slows training.
    """

    def __init__(
        self,
        input_dim: int,
        hidden_size: int,
        num_layers: int = 1,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._input_dim = input_dim
        self._hidden_size = hidden_size
        self._recurrent_dropout = recurrent_dropout
        dims = [input_dim] + [2 * hidden_size] * (num_layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(dim, hidden_size) for dim in dims)
        self.backwards = nn.ModuleList(nn.LSTM(dim, hidden_size) for dim in dims)
        self.dropout = Dropout(dropout)

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return 2 * self._hidden_size

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Map (num_rows, num_words, input_dim) to (num_rows, num_words, 2 * hidden_size).

        `mask` has shape (num_rows, num_words). The output is zero for padding.
        """
        num_rows, num_words = mask.shape
        steps = torch.arange(num_words, device=mask.device).unsqueeze(1)
        reversed_steps = torch.where(mask.T, mask.sum(1) - 1 - steps, steps)
        row_indices = torch.arange(num_rows, device=mask.device)
        # Shape: (num_words * num_rows,). The permutation that reverses each row up to its length.
        permutation = (reversed_steps * num_rows + row_indices).flatten()

        def reverse_rows(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, permutation).view(states.shape)

        # Shape: (num_words, num_rows, dim)
        states = inputs.transpose(0, 1).contiguous()
        layers = zip(self.forwards, self.backwards, strict=True)
        for depth, (forward_lstm, backward_lstm) in enumerate(layers):
            if depth > 0:
                states = self.dropout(states)
            forward_states = self._run_lstm(forward_lstm, states)
            backward_states = reverse_rows(self._run_lstm(backward_lstm, reverse_rows(states)))
            states = torch.cat([forward_states, backward_states], dim=-1)
        return states.transpose(0, 1) * mask.unsqueeze(-1)

    def _run_lstm(self, lstm: nn.Module, inputs: Tensor) -> Tensor:
        """Map (num_words, num_rows, dim) to (num_words, num_rows, hidden_size)."""
        if self.training and self._recurrent_dropout:
            return self._run_lstm_with_recurrent_dropout(lstm, inputs)
        device_type = inputs.device.type
        if torch.is_autocast_enabled(device_type) and not has_bf16_lstm(inputs.device):
            with torch.autocast(device_type, enabled=False):
                return lstm(inputs.float())[0]
        return lstm(inputs)[0]

    def _run_lstm_with_recurrent_dropout(self, lstm: nn.Module, inputs: Tensor) -> Tensor:
        input_weight, hidden_weight, input_bias, hidden_bias = lstm.parameters()
        hidden = cell = inputs.new_zeros(inputs.size(1), self._hidden_size)
        dropout_mask = nn.functional.dropout(torch.ones_like(hidden), self._recurrent_dropout)
        outputs = []
        for input_term in nn.functional.linear(inputs, input_weight, input_bias + hidden_bias):
            gates = input_term + nn.functional.linear(hidden * dropout_mask, hidden_weight)
            input_gate, forget_gate, update, output_gate = gates.chunk(4, dim=-1)
            cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * update.tanh()
            hidden = output_gate.sigmoid() * cell.tanh()
            outputs.append(hidden)
        return torch.stack(outputs)

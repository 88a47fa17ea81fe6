"""The syntax-aware LSTM (Qian et al., 2017), as in Li et al. (2021), section 4.2."""

from collections import defaultdict
from typing import NamedTuple

import torch
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.dataset_readers.tree_fields import RELATIONS
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Arcs, SyntaxEncoder, Trees


class SaLstmDirection(nn.Module):
    """The parameters of one direction of `SaLstm`, for arcs with `num_labels` labels."""

    def __init__(self, input_dim: int, hidden_size: int, num_labels: int) -> None:
        super().__init__()
        # The gates i, f, o and s, then the update u.
        self.from_input = nn.Linear(input_dim, 5 * hidden_size)
        self.from_hidden = nn.Linear(hidden_size, 5 * hidden_size, bias=False)
        self.link_weight = nn.Linear(hidden_size, 1, bias=False)
        # Shape: (whether the visited word is the head, label)
        self.link_bias = nn.Parameter(0.1 * torch.randn(2, num_labels))


class _OutgoingLinks(NamedTuple):
    """The arcs from the words of one time step to words of later steps, sorted by target step.

    Attributes:
        row_indices: Shape (num_links,). The backward direction's rows follow the forward one's.
        biases: The label bias of each link, of shape (num_links, 1).
        counts: The number of links to each target step.
    """

    row_indices: Tensor
    biases: Tensor
    counts: dict[int, int]


@Seq2SeqEncoder.register("sa_lstm")
class SaLstm(SyntaxEncoder):
    """A BiLSTM whose state also depends on visited words that share an arc with the current one.

    `h_k = o * tanh(c_k) + s * tanh(sum of alpha_j h_j)`, where `s` is a syntax gate and
    `alpha_j = sigmoid(w . h_j + b[label])`. Heads and dependents have separate label biases.

    Both directions run in one loop, with the backward direction as a second set of rows.

    Args:
        vocab: The vocabulary.
        input_dim: The size of the inputs.
        hidden_size: The hidden size of each direction. Defaults to half of `input_dim`.
        label_namespace: The vocabulary namespace of the arc labels.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        hidden_size: int | None = None,
        label_namespace: str = RELATIONS,
    ) -> None:
        hidden_size = hidden_size or max(input_dim // 2, 1)
        super().__init__(input_dim, 2 * hidden_size)
        num_labels = vocab.get_vocab_size(label_namespace)
        self.ahead = SaLstmDirection(input_dim, hidden_size, num_labels)
        self.back = SaLstmDirection(input_dim, hidden_size, num_labels)

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Encode `inputs` with `trees`. `SyntaxEncoder.forward` has the shapes."""
        num_rows, num_words = mask.shape
        hidden_size = self.get_output_dim() // 2
        row_indices, word_indices = mask.nonzero(as_tuple=True)
        # Shape: (2, total_words). The time step at which each direction visits each word.
        steps = torch.stack([word_indices, mask.sum(1)[row_indices] - 1 - word_indices])
        # The same shape. Each word's index in a flattened (step, direction, row) tensor.
        state_indices = (2 * steps + steps.new_tensor([[0], [1]])) * num_rows + row_indices
        # Shape: (total_words,). Each word's index in a flattened (row, word) tensor.
        input_indices = row_indices * num_words + word_indices

        words = inputs.flatten(0, 1).index_select(0, input_indices)
        forward_terms = self.ahead.from_input(words)
        backward_terms = self.back.from_input(words)
        input_terms = forward_terms.new_zeros(2 * mask.numel(), 5 * hidden_size)
        input_terms.index_add_(0, state_indices[0], forward_terms)
        input_terms.index_add_(0, state_indices[1], backward_terms)

        states = self._run_recurrence(
            input_terms.view(num_words, 2, num_rows, -1), self._build_links(trees, mask)
        )
        # Shape: (total_words, 2 * hidden_size)
        word_states = states.view(-1, hidden_size).index_select(0, state_indices.T.flatten())
        word_states = word_states.view(-1, 2 * hidden_size)
        outputs = word_states.new_zeros(mask.numel(), 2 * hidden_size)
        return outputs.index_add_(0, input_indices, word_states).view(num_rows, num_words, -1)

    def _build_links(self, trees: Trees, mask: Tensor) -> list[_OutgoingLinks]:
        """Group the arcs of both directions by the time step of the word that is visited first."""
        num_rows, num_steps = mask.shape
        arcs = Arcs.of(trees)
        row_indices = arcs.heads // num_steps
        # Shape: (2, 2 * num_arcs). The steps at which each arc's head and dependent are visited.
        steps = torch.stack([arcs.heads, arcs.dependents]) % num_steps
        steps = torch.cat([steps, mask.sum(1)[row_indices] - 1 - steps], dim=1)
        # Shape: (direction, num_arcs)
        is_head_first = (steps[0] < steps[1]).long().view(2, -1)
        forward_biases = self.ahead.link_bias[is_head_first[0], arcs.labels]
        backward_biases = self.back.link_bias[is_head_first[1], arcs.labels]
        biases = torch.cat([forward_biases, backward_biases])

        # After sorting by (source step, target step), the links of each step are one slice.
        keys, order = (steps.amin(0) * num_steps + steps.amax(0)).sort(stable=True)
        counts: list[dict[int, int]] = [{} for _ in range(num_steps)]
        for key, count in torch.stack(keys.unique_consecutive(return_counts=True), 1).tolist():
            source_step, target_step = divmod(key, num_steps)
            counts[source_step][target_step] = count
        sizes = [sum(step_counts.values()) for step_counts in counts]
        rows_by_step = torch.cat([row_indices, num_rows + row_indices])[order].split(sizes)
        biases_by_step = biases[order, None].split(sizes)
        return list(map(_OutgoingLinks, rows_by_step, biases_by_step, counts))

    def _run_recurrence(self, input_terms: Tensor, links: list[_OutgoingLinks]) -> Tensor:
        """Return hidden states of shape (num_steps, 2, num_rows, hidden_size).

        Args:
            input_terms: `W x + b` for all gates; shape (num_steps, 2, num_rows, 5 * hidden_size).
            links: The outgoing links of each time step.
        """
        directions = self.ahead, self.back
        hidden_weights = torch.stack([direction.from_hidden.weight.T for direction in directions])
        link_weights = torch.stack([direction.link_weight.weight for direction in directions])
        hidden_size = hidden_weights.size(1)
        hidden = cell = input_terms.new_zeros(2, input_terms.size(2), hidden_size)
        zeros = hidden.view(-1, hidden_size)
        # For each future step, the (row indices, messages) that earlier steps have sent to it.
        pending: defaultdict[int, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        outputs = []
        for step, (input_term, step_links) in enumerate(zip(input_terms, links, strict=True)):
            gates, update = input_term.baddbmm(hidden, hidden_weights).split(4 * hidden_size, dim=2)
            input_gate, forget_gate, output_gate, syntax_gate = gates.sigmoid().chunk(4, dim=2)
            cell = input_gate * update.tanh() + forget_gate * cell
            hidden = output_gate * cell.tanh()
            if step in pending:
                target_rows, incoming = zip(*pending.pop(step), strict=True)
                message_sums = zeros.index_add(0, torch.cat(target_rows), torch.cat(incoming))
                hidden = hidden + syntax_gate * message_sums.tanh().view(hidden.shape)
            outputs.append(hidden)

            row_indices, biases, counts = step_links
            if counts:
                # Send `alpha_j h_j` along each outgoing link.
                logits = (hidden * link_weights).sum(2).view(-1, 1).index_select(0, row_indices)
                logits = logits + biases
                senders = hidden.view(-1, hidden_size).index_select(0, row_indices)
                messages = (senders * logits.sigmoid()).to(hidden)
                sizes = list(counts.values())
                groups = zip(row_indices.split(sizes), messages.split(sizes), strict=True)
                for target_step, group in zip(counts, groups, strict=True):
                    pending[target_step].append(group)
        return torch.stack(outputs)

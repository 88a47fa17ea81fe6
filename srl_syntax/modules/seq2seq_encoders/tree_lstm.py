"""The child-sum Tree-LSTM (Tai et al., 2015) with the relation gate of Li et al. (2021), 4.2."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.dataset_readers.tree_fields import RELATIONS
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Arcs, SyntaxEncoder, Trees


def _compute_depths(parents: Tensor, has_parent: Tensor, max_depth: int) -> Tensor:
    """Return each node's depth, by pointer jumping. In `parents`, a root is its own parent."""
    depths = has_parent.long()
    for _ in range(max_depth.bit_length()):
        depths, parents = depths + depths[parents], parents[parents]
    return depths


@Seq2SeqEncoder.register("tree_lstm")
class TreeLstm(SyntaxEncoder):
    """A bottom-up Tree-LSTM that processes all nodes of one depth in the batch together.

    For a node `k` and each child `j`, `r = sigmoid(W_r x_k + U_r h_j + b[label])` gates `h_j` in
    the child sum, which feeds the input gate, the output gate and the update. The forget gate
    takes the ungated `h_j`.

    Args:
        vocab: The vocabulary.
        input_dim: The size of the inputs.
        hidden_size: The size of the hidden states and of the outputs. Defaults to `input_dim`.
        label_namespace: The vocabulary namespace of the arc labels.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        hidden_size: int | None = None,
        label_namespace: str = RELATIONS,
    ) -> None:
        hidden_size = hidden_size or input_dim
        super().__init__(input_dim, hidden_size)
        # The gates i and o and the update u, for a node; the gates f and r, for a child.
        self.node_from_input = nn.Linear(input_dim, 3 * hidden_size)
        self.node_from_children = nn.Linear(hidden_size, 3 * hidden_size, bias=False)
        self.child_from_input = nn.Linear(input_dim, 2 * hidden_size, bias=False)
        self.child_from_hidden = nn.Linear(hidden_size, 2 * hidden_size, bias=False)
        self.forget_bias = nn.Parameter(torch.ones(hidden_size))
        self.relation_bias = nn.Embedding(vocab.get_vocab_size(label_namespace), hidden_size)
        nn.init.normal_(self.relation_bias.weight, std=0.1)

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Encode `inputs` with `trees`. `SyntaxEncoder.forward` has the shapes."""
        arcs = Arcs.of(trees)
        node_indices = torch.arange(mask.numel(), device=mask.device)
        parents = node_indices.index_copy(0, arcs.dependents, arcs.heads)
        depths = _compute_depths(parents, parents != node_indices, mask.size(1))
        # Shape: (total_words,). The nodes that are not padding, sorted by depth.
        word_indices = node_indices[mask.flatten()]
        word_indices = word_indices[depths[word_indices].argsort(stable=True)]
        word_depths = depths[word_indices]
        level_sizes = word_depths.bincount()
        level_starts = level_sizes.cumsum(0) - level_sizes
        # Shape: (num_rows * num_words,). Each node's index among the nodes of the same depth.
        indices_in_level = torch.zeros_like(node_indices).index_copy(
            0, word_indices, node_indices[: len(word_indices)] - level_starts[word_depths]
        )

        words = inputs.flatten(0, 1).index_select(0, word_indices)
        word_tensors = (
            self.node_from_input(words),
            self.child_from_input(words),
            self.relation_bias(trees["labels"].flatten()[word_indices]),
            indices_in_level[parents[word_indices]],
        )
        split_sizes = level_sizes.tolist()
        levels = list(zip(*(tensor.split(split_sizes) for tensor in word_tensors), strict=True))
        outputs: list[Tensor] = []
        children = None
        for node_gates, child_input_terms, relation_bias, parent_indices in reversed(levels):
            zeros = self.forget_bias.new_zeros(len(node_gates), self.get_output_dim())
            cell_sum = zeros
            if children is not None:
                child_hidden, child_cell, child_bias, child_parents = children
                # Shape: (num_children, 2 * hidden_size)
                child_gates = child_input_terms.index_select(0, child_parents)
                child_gates = child_gates + self.child_from_hidden(child_hidden)
                forget_gate, relation_gate = child_gates.chunk(2, dim=1)
                gated_hidden = (relation_gate + child_bias).sigmoid() * child_hidden
                hidden_sum = zeros.index_add(0, child_parents, gated_hidden)
                gated_cell = (forget_gate + self.forget_bias).sigmoid() * child_cell
                cell_sum = zeros.index_add(0, child_parents, gated_cell)
                node_gates = node_gates + self.node_from_children(hidden_sum)
            input_gate, output_gate, update = node_gates.chunk(3, dim=1)
            cell = input_gate.sigmoid() * update.tanh() + cell_sum
            hidden = output_gate.sigmoid() * cell.tanh()
            outputs.append(hidden)
            children = hidden, cell, relation_bias, parent_indices

        states = torch.cat(outputs[::-1])
        padded = states.new_zeros(mask.numel(), states.size(1)).index_copy(0, word_indices, states)
        return padded.view(*mask.shape, -1)

"""The syntactic graph convolutional network of Li et al. (2021), section 4.2."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.dataset_readers.tree_fields import RELATIONS
from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Arcs, SyntaxEncoder, Trees


class GatedEdges(nn.Module):
    """The messages of one edge direction: `sigmoid(W_g x_k + b_g[label]) * (W x_j + b[label])`.

    `k` is the receiving node and `j` is the sending node.

    Args:
        dim: The size of the node states `x` and of the message.
        num_labels: The number of edge labels.
    """

    def __init__(self, dim: int, num_labels: int) -> None:
        super().__init__()
        self.message = nn.Linear(dim, dim, bias=False)
        self.gate = nn.Linear(dim, dim, bias=False)
        self.message_bias = nn.Embedding(num_labels, dim)
        self.gate_bias = nn.Embedding(num_labels, dim)
        nn.init.normal_(self.message_bias.weight, std=0.1)
        nn.init.zeros_(self.gate_bias.weight)

    def forward(self, senders: Tensor, receivers: Tensor, labels: Tensor) -> Tensor:
        """Return messages of shape (num_edges, dim), the shape of `senders` and `receivers`."""
        gates = torch.sigmoid(self.gate(receivers) + self.gate_bias(labels))
        return gates * (self.message(senders) + self.message_bias(labels))


class GcnLayer(nn.Module):
    """`v_k = ReLU(sum of the messages from k's head, k's dependents and k itself)`.

    The arguments are those of `GatedEdges`.
    """

    def __init__(self, dim: int, num_labels: int) -> None:
        super().__init__()
        self.along = GatedEdges(dim, num_labels)
        self.opposite = GatedEdges(dim, num_labels)
        self.loop = GatedEdges(dim, 1)

    def forward(self, nodes: Tensor, arcs: Arcs) -> Tensor:
        """Return the new states of `nodes`, of shape (num_nodes, dim), which `arcs` index."""
        heads, dependents, labels = arcs
        head_states = nodes.index_select(0, heads)
        dependent_states = nodes.index_select(0, dependents)
        sums = self.loop(nodes, nodes, labels.new_zeros(1))
        sums = sums.index_add(0, dependents, self.along(head_states, dependent_states, labels))
        sums = sums.index_add(0, heads, self.opposite(dependent_states, head_states, labels))
        return sums.relu()


@Seq2SeqEncoder.register("syntactic_gcn")
class SyntacticGcn(SyntaxEncoder):
    """A gated GCN over a dependency tree, with edges in both directions and self-loops.

    Its memory use is linear in the number of arcs.

    Args:
        vocab: The vocabulary.
        input_dim: The size of the inputs and of the outputs.
        num_layers: The number of GCN layers.
        dropout: The dropout probability between layers.
        label_namespace: The vocabulary namespace of the arc labels.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        num_layers: int = 1,
        dropout: float = 0.0,
        label_namespace: str = RELATIONS,
    ) -> None:
        super().__init__(input_dim, input_dim)
        num_labels = vocab.get_vocab_size(label_namespace)
        self.layers = nn.ModuleList(GcnLayer(input_dim, num_labels) for _ in range(num_layers))
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Encode `inputs` with `trees`. `SyntaxEncoder.forward` has the shapes."""
        arcs = Arcs.of(trees)
        nodes = inputs.flatten(0, 1)
        for depth, layer in enumerate(self.layers):
            if depth > 0:
                nodes = self.dropout(nodes)
            nodes = layer(nodes, arcs)
        return nodes.view(inputs.shape) * mask.unsqueeze(-1)

"""SpanGCN and its dependency GCN baseline (Marcheggiani and Titov, 2020)."""

from collections.abc import Sequence

import torch
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.dataset_readers.tree_fields import CONSTITUENTS, RELATIONS
from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import Arcs, SyntaxEncoder, Trees


class SenderGatedEdges(nn.Module):
    """The messages of one edge type: `sigmoid(w . h + b_g[label]) * (U h + b[label])`.

    Args:
        dim: The size of the sender's state `h` and of the message.
        num_labels: The number of edge labels.
    """

    def __init__(self, dim: int, num_labels: int) -> None:
        super().__init__()
        self.message = nn.Linear(dim, dim, bias=False)
        self.gate = nn.Linear(dim, 1, bias=False)
        self.message_bias = nn.Embedding(num_labels, dim)
        self.gate_bias = nn.Embedding(num_labels, 1)
        nn.init.normal_(self.message_bias.weight, std=0.1)
        nn.init.ones_(self.gate_bias.weight)

    def forward(self, senders: Tensor, labels: Tensor) -> Tensor:
        """Map `senders` (num_edges, dim) and `labels` (num_edges,) to (num_edges, dim)."""
        gates = torch.sigmoid(self.gate(senders) + self.gate_bias(labels))
        return gates * (self.message(senders) + self.message_bias(labels))


class SpanGcnLayer(nn.Module):
    """`h_v + ReLU(LayerNorm(sum of the messages to v))`.

    Args:
        dim: The size of the node states.
        num_labels: The number of edge labels.
        num_edge_types: The number of edge types, each with its own parameters.
        dropout: The dropout probability before the residual connection.
    """

    def __init__(self, dim: int, num_labels: int, num_edge_types: int, dropout: float) -> None:
        super().__init__()
        self.kinds = nn.ModuleList(SenderGatedEdges(dim, num_labels) for _ in range(num_edge_types))
        self.norm = nn.LayerNorm(dim)
        self.dropout = Dropout(dropout)

    def forward(
        self, senders: Tensor, receivers: Tensor, edges: Sequence[tuple[Tensor, Tensor, Tensor]]
    ) -> Tensor:
        """Return the updated `receivers`.

        Args:
            senders: Shape (num_senders, dim).
            receivers: Shape (num_receivers, dim).
            edges: For each edge type, the sender indices, receiver indices and labels of its edges.
        """
        message_sums = torch.zeros_like(receivers, dtype=self.norm.weight.dtype)
        for edge_type, (sources, targets, labels) in zip(self.kinds, edges, strict=True):
            messages = edge_type(senders.index_select(0, sources), labels)
            message_sums = message_sums.index_add(0, targets, messages)
        return receivers + self.dropout(self.norm(message_sums).relu())


@Seq2SeqEncoder.register("span_gcn")
class SpanGcn(SyntaxEncoder):
    """Composes words into phrases, applies a GCN to the phrases, and decomposes them into words.

    A phrase's state is initialized to zero, and the phrase is linked to its first and last word.
    An edge between two phrases has the sender's label.

    Args:
        vocab: The vocabulary.
        input_dim: The size of the inputs and of the outputs.
        dropout: The dropout probability on the update of each of the three layers.
    """

    reads = "constituent"

    def __init__(self, vocab: Vocabulary, input_dim: int, dropout: float = 0.0) -> None:
        super().__init__(input_dim, input_dim)
        num_labels = vocab.get_vocab_size(CONSTITUENTS)
        self.compose = SpanGcnLayer(input_dim, num_labels, 2, dropout)
        self.convolve = SpanGcnLayer(input_dim, num_labels, 3, dropout)
        self.decompose = SpanGcnLayer(input_dim, num_labels, 2, dropout)

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Encode `inputs` with `trees`. `SyntaxEncoder.forward` has the shapes."""
        # Number the phrases of the batch from 0, skipping the leaves of the trees.
        is_phrase = trees["phrases"].flatten().bool()
        node_to_phrase = is_phrase.cumsum(0) - 1
        arcs = Arcs.of(trees)
        is_phrase_arc = is_phrase[arcs.dependents]
        parents = node_to_phrase[arcs.heads[is_phrase_arc]]
        children = node_to_phrase[arcs.dependents[is_phrase_arc]]
        # Shape of each: (num_phrases,)
        phrase_indices = node_to_phrase[is_phrase]
        labels = trees["labels"].flatten()[is_phrase]
        row_offsets = torch.arange(len(mask), device=mask.device).unsqueeze(1) * mask.size(1)
        start_indices = (trees["firsts"] + row_offsets).flatten()[is_phrase]
        end_indices = (trees["lasts"] + row_offsets).flatten()[is_phrase]

        word_to_phrase_edges = [
            (start_indices, phrase_indices, labels),
            (end_indices, phrase_indices, labels),
        ]
        phrase_edges = [
            (parents, children, labels[parents]),
            (children, parents, labels[children]),
            (phrase_indices, phrase_indices, labels),
        ]
        phrase_to_word_edges = [
            (phrase_indices, start_indices, labels),
            (phrase_indices, end_indices, labels),
        ]
        words = inputs.flatten(0, 1)
        phrases = words.new_zeros(len(phrase_indices), words.size(1))
        phrases = self.compose(words, phrases, word_to_phrase_edges)
        phrases = self.convolve(phrases, phrases, phrase_edges)
        words = self.decompose(phrases, words, phrase_to_word_edges)
        return words.view(inputs.shape) * mask.unsqueeze(-1)


@Seq2SeqEncoder.register("dependency_gcn")
class DependencyGcn(SyntaxEncoder):
    """One SpanGCN layer over a dependency tree, with edges in both directions and self-loops.

    Unlike `SyntacticGcn`, it has a residual connection, so a deep model needs no joining layer.

    Args:
        vocab: The vocabulary.
        input_dim: The size of the inputs and of the outputs.
        dropout: The dropout probability on the layer's update.
        label_namespace: The vocabulary namespace of the arc labels.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        dropout: float = 0.0,
        label_namespace: str = RELATIONS,
    ) -> None:
        super().__init__(input_dim, input_dim)
        self.convolve = SpanGcnLayer(input_dim, vocab.get_vocab_size(label_namespace), 3, dropout)

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Encode `inputs` with `trees`. `SyntaxEncoder.forward` has the shapes."""
        heads, dependents, labels = Arcs.of(trees)
        words = inputs.flatten(0, 1)
        word_indices = torch.arange(len(words), device=words.device)
        self_loops = (word_indices, word_indices, torch.zeros_like(word_indices))
        edges = [(heads, dependents, labels), (dependents, heads, labels), self_loops]
        return self.convolve(words, words, edges).view(inputs.shape) * mask.unsqueeze(-1)

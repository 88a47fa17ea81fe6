"""Composition and decomposition around a dependency encoder (Li et al., 2021, section 4.3)."""

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor, nn

from srl_syntax.dataset_readers.tree_fields import CONSTITUENTS
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import SyntaxEncoder, Trees


@Seq2SeqEncoder.register("constituent")
class ConstituentEncoder(SyntaxEncoder):
    """Applies a dependency tree encoder to the nodes of a constituent tree, in depth-first order.

    Composition embeds a node as `FFN([h_start; h_end])`; its category labels the arc from its
    parent. Decomposition embeds a word as `FFN([s; e])`, where `s` sums `[node; e_start]` over the
    nodes that start at the word, and `e` sums `[node; e_end]` over the nodes that end at it.

    Args:
        vocab: The vocabulary.
        input_dim: The size of the inputs and of the outputs.
        encoder: The dependency tree encoder. It must accept `label_namespace`.
        position_dim: The size of the position embeddings `e_start` and `e_end`.
    """

    reads = "constituent"

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: int,
        encoder: Lazy[Seq2SeqEncoder],
        position_dim: int = 16,
    ) -> None:
        super().__init__(input_dim, input_dim)
        self.compose = nn.Linear(2 * input_dim, input_dim)
        self.encoder = encoder.construct(
            vocab=vocab, input_dim=input_dim, label_namespace=CONSTITUENTS
        )
        if getattr(self.encoder, "reads", None) != "dependency":
            raise ConfigurationError(
                "constituent must wrap an encoder of dependency trees, "
                f"but encoder is a {type(self.encoder).__name__}"
            )
        self.positions = nn.Parameter(0.1 * torch.randn(2, position_dim))
        self.decompose = nn.Linear(2 * (self.encoder.get_output_dim() + position_dim), input_dim)

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Encode `inputs` with `trees`. `SyntaxEncoder.forward` has the shapes."""
        words = inputs.flatten(0, 1)
        node_mask = trees["labels"] != 0
        row_offsets = torch.arange(len(mask), device=mask.device).unsqueeze(1) * mask.size(1)
        # Shape: (num_rows * num_nodes,). The indices into `words` of each node's boundary words.
        start_indices = (trees["firsts"] + row_offsets).flatten()
        end_indices = (trees["lasts"] + row_offsets).flatten()

        # There are fewer words than nodes, so each half of the layer is applied to the words.
        start_weight, end_weight = self.compose.weight.chunk(2, dim=1)
        start_terms = nn.functional.linear(words, start_weight, self.compose.bias)
        start_terms = start_terms.index_select(0, start_indices)
        end_terms = nn.functional.linear(words, end_weight).index_select(0, end_indices)
        nodes = (start_terms + end_terms).relu()
        # Shape: (num_rows * num_nodes, dim), zero for padding
        nodes = self.encoder(nodes.view(*node_mask.shape, -1), node_mask, trees).flatten(0, 1)

        word_features = []
        for indices, position in zip((start_indices, end_indices), self.positions, strict=True):
            for node_features in (nodes, node_mask.view(-1, 1) * position):
                sums = node_features.new_zeros(len(words), node_features.size(1))
                word_features.append(sums.index_add_(0, indices, node_features))
        outputs = self.decompose(torch.cat(word_features, dim=1)).relu()
        return outputs.view(inputs.shape) * mask.unsqueeze(-1)

"""The base class of encoders that take a syntax tree as input."""

from typing import ClassVar, NamedTuple

import torch
from allennlp.modules import Seq2SeqEncoder
from torch import Tensor

# The tensors of a batch of trees, each (num_rows, num_nodes). See `dataset_readers.tree_fields`.
Trees = dict[str, Tensor]


class Arcs(NamedTuple):
    """The arcs of a batch of trees, as one graph. A node's index is `row * num_nodes + node`.

    Attributes:
        heads: The node index of each arc's head, of shape (num_arcs,).
        dependents: The node index of each arc's dependent.
        labels: The label id of each arc.
    """

    heads: Tensor
    dependents: Tensor
    labels: Tensor

    @classmethod
    def of(cls, trees: Trees) -> "Arcs":
        """Return the arcs of `trees`, sorted by dependent, without the artificial root's."""
        rows, nodes = torch.nonzero(trees["heads"] >= 0, as_tuple=True)
        row_offsets = rows * trees["heads"].size(1)
        heads = row_offsets + trees["heads"][rows, nodes]
        return cls(heads, row_offsets + nodes, trees["labels"][rows, nodes])


class SyntaxEncoder(Seq2SeqEncoder):
    """A `Seq2SeqEncoder` whose `forward` also takes the syntax tree of each sequence.

    Args:
        input_dim: The size of the inputs.
        output_dim: The size of the outputs.

    Attributes:
        reads: The type of tree that the encoder needs: `dependency` or `constituent`.
    """

    reads: ClassVar[str] = "dependency"

    def __init__(self, input_dim: int, output_dim: int) -> None:
        super().__init__()
        self._input_dim = input_dim
        self._output_dim = output_dim

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return self._output_dim

    def is_bidirectional(self) -> bool:
        return False

    def forward(self, inputs: Tensor, mask: Tensor, trees: Trees) -> Tensor:
        """Return states of shape (num_rows, num_words, output_dim), which are zero for padding.

        Args:
            inputs: Shape (num_rows, num_words, input_dim).
            mask: Shape (num_rows, num_words).
            trees: One tree for each row, of the type that `reads` names.
        """
        raise NotImplementedError

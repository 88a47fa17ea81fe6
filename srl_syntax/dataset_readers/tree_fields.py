"""AllenNLP fields that convert trees to tensors.

A batch of trees is a dict of tensors of shape `(batch_size, num_nodes)`. Every tree type has
`heads`, the index of each node's parent or -1 for a root and for padding, and `labels`, the label
ids, which are 0 for padding.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from allennlp.data import Field, Vocabulary
from torch import Tensor

from srl_syntax.data import ConstituentTree, DependencyTree

RELATIONS = "relations"
CONSTITUENTS = "constituents"
# The label of every leaf node. The word's tag is not used, because it may be gold.
WORD_LABEL = "@@WORD@@"


def get_tree_origin(tree: DependencyTree | ConstituentTree | None) -> str:
    """Return the origin that results report for an input `tree`. A missing tree is `flat`."""
    return "flat" if tree is None else tree.syntax or "undeclared"


class TreeField(Field):
    """A tree, as parallel sequences with one value per node.

    Args:
        heads: The index of each node's parent, or -1 for a root.
        labels: The label of each node, which is indexed in the subclass's `namespace`.
        columns: Further integer features by name. They are padded with 0.
    """

    __slots__ = ["_label_ids", "columns", "heads", "labels"]
    namespace: ClassVar[str]

    def __init__(self, heads: Sequence[int], labels: Sequence[str], **columns: list[int]) -> None:
        self.heads = heads
        self.labels = labels
        self.columns = columns
        self._label_ids: list[int] = []

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        for label in self.labels:
            counter[self.namespace][label] += 1

    def index(self, vocab: Vocabulary) -> None:
        self._label_ids = [vocab.get_token_index(label, self.namespace) for label in self.labels]

    def get_padding_lengths(self) -> dict[str, int]:
        return {"nodes": len(self)}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        padding_length = padding_lengths["nodes"] - len(self)
        columns = {"labels": self._label_ids, **self.columns}
        padded = {name: column + [0] * padding_length for name, column in columns.items()}
        return {"heads": [*self.heads, *[-1] * padding_length], **padded}

    def batch_tensors(self, tensor_list: list[Any]) -> dict[str, Tensor]:
        return {
            name: torch.tensor([row[name] for row in tensor_list], dtype=torch.long, device="cpu")
            for name in tensor_list[0]
        }

    def human_readable_repr(self) -> dict[str, Any]:
        return {"heads": list(self.heads), "labels": list(self.labels), **self.columns}

    def __len__(self) -> int:
        return len(self.heads)

    def __str__(self) -> str:
        return f"{type(self).__name__} of {len(self)} nodes"


class DependencyField(TreeField):
    """A dependency `tree`, with one node per word."""

    namespace = RELATIONS

    def __init__(self, tree: DependencyTree) -> None:
        super().__init__([head - 1 for head in tree.heads], tree.relations)


class ConstituentField(TreeField):
    """A constituent `tree`, with one node per phrase and one leaf per word, in pre-order.

    The `TOP` wrapper is omitted. The columns `firsts` and `lasts` hold the indices of each node's
    first and last word, and `phrases` is 1 for a phrase and 0 for a leaf.
    """

    namespace = CONSTITUENTS

    def __init__(self, tree: ConstituentTree) -> None:
        # Each node is its first word index, its last word index and its label.
        nodes = [(phrase.start, phrase.end - 1, phrase.category) for phrase in tree.phrases]
        nodes += [(index, index, WORD_LABEL) for index in range(len(tree))]
        # The sort is stable, so a phrase stays before its children, and a leaf comes last.
        nodes.sort(key=lambda node: node[0])
        heads: list[int] = []
        ancestors: list[int] = []
        for index, (first, _, _) in enumerate(nodes):
            while ancestors and nodes[ancestors[-1]][1] < first:
                ancestors.pop()
            heads.append(ancestors[-1] if ancestors else -1)
            ancestors.append(index)
        super().__init__(
            heads,
            [label for _, _, label in nodes],
            firsts=[first for first, _, _ in nodes],
            lasts=[last for _, last, _ in nodes],
            phrases=[int(label != WORD_LABEL) for _, _, label in nodes],
        )


def build_tree_tensors(
    trees: Sequence[DependencyTree | ConstituentTree], vocab: Vocabulary, mask: Tensor
) -> dict[str, Tensor]:
    """Batch `trees` that are not part of an instance, such as the model's own predictions.

    Args:
        trees: One tree per sentence, all of the same type.
        vocab: The vocabulary that indexes their labels.
        mask: The word mask, of shape `(batch_size, num_words)`.

    Returns:
        Tensors of shape `(batch_size, num_nodes)` on the device of `mask`, padded to at least
        `num_words` nodes.
    """
    fields = [
        DependencyField(tree) if isinstance(tree, DependencyTree) else ConstituentField(tree)
        for tree in trees
    ]
    for field in fields:
        field.index(vocab)
    lengths = {"nodes": max(mask.size(1), *map(len, fields))}
    tensors = fields[0].batch_tensors([field.as_tensor(lengths) for field in fields])
    return {name: tensor.to(mask.device) for name, tensor in tensors.items()}

"""The biaffine dependency parser of Dozat and Manning (2017)."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.modules import FeedForward, InputVariationalDropout, Seq2SeqEncoder
from allennlp.modules.matrix_attention import BilinearMatrixAttention
from torch import Tensor, nn

from srl_syntax.data import DependencyTree, Sentence
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.encoder_factory import build_optional_encoder
from srl_syntax.models.heads.head import Head
from srl_syntax.models.heads.tags import IGNORE_INDEX, pad_targets, sum_cross_entropy
from srl_syntax.syntax.chu_liu_edmonds import decode_mst


class ArcScores(NamedTuple):
    """The output of `DependencyHead.forward`. Head index 0 is the root.

    Attributes:
        arcs: Shape (batch_size, num_words, 1 + num_words). The score of each dependent and head.
        head_vectors: Shape (batch_size, 1 + num_words, dim). The heads, for scoring relations.
        dependent_vectors: Shape (batch_size, num_words, dim). The dependents, likewise.
    """

    arcs: Tensor
    head_vectors: Tensor
    dependent_vectors: Tensor


@Head.register("dependencies")
class DependencyHead(Head):
    """A biaffine dependency parser. It decodes the best single-root tree, then labels each arc.

    `LAS` and `UAS` include punctuation, and `LAS` compares the subtypes of relations.

    Args:
        encoder: An encoder for this head alone. By default it reads the backbone's embeddings.
        arc_representation_dim: The size of the vectors that score arcs.
        tag_representation_dim: The size of the vectors that score relations.
        dropout: The variational dropout probability of the hidden states and those vectors.
    """

    layer = "dependencies"

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[Seq2SeqEncoder] | None = None,
        arc_representation_dim: int = 192,
        tag_representation_dim: int = 64,
        dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.encoder = build_optional_encoder(encoder, vocab, self.word_dim)
        state_dim = self.encoder.get_output_dim()
        arc_dim = arc_representation_dim
        tag_dim = tag_representation_dim
        elu: Any = nn.ELU()
        self.root = nn.Parameter(torch.randn(1, 1, state_dim))
        self.dropout = InputVariationalDropout(dropout)
        self.head_arc_feedforward = FeedForward(state_dim, 1, arc_dim, elu)
        self.child_arc_feedforward = FeedForward(state_dim, 1, arc_dim, elu)
        self.arc_attention = BilinearMatrixAttention(arc_dim, arc_dim, use_input_biases=True)
        self.head_tag_feedforward = FeedForward(state_dim, 1, tag_dim, elu)
        self.child_tag_feedforward = FeedForward(state_dim, 1, tag_dim, elu)
        self.tag_bilinear = nn.Bilinear(tag_dim, tag_dim, len(self.labels))

    @classmethod
    def labels_of(cls, gold: Sentence) -> Iterable[str]:
        """Return the dependency relation of each word."""
        return gold.dependencies.relations if gold.dependencies else ()

    def forward(self, encoded: EncodedBatch) -> ArcScores:
        states = self.encoder(encoded.vectors, encoded.mask)
        root = self.root.expand(len(states), 1, -1).to(states.dtype)
        # Shape: (batch_size, 1 + num_words, dim)
        states = self.dropout(torch.cat([root, states], dim=1))
        arcs = self.arc_attention(
            self.dropout(self.head_arc_feedforward(states[:, 1:])),
            self.dropout(self.child_arc_feedforward(states)),
        )
        head_mask = nn.functional.pad(encoded.mask, (1, 0), value=True).unsqueeze(1)
        return ArcScores(
            arcs.float().masked_fill(~head_mask, -torch.inf),
            self.dropout(self.head_tag_feedforward(states)),
            self.dropout(self.child_tag_feedforward(states[:, 1:])),
        )

    def _score_relations(self, scores: ArcScores, heads: Tensor) -> Tensor:
        """Return `h' W d + b` for the arc from each word's entry in `heads` to that word.

        `heads` has shape (batch_size, num_words). The result has one more axis, for the labels.
        """
        head_vectors = scores.head_vectors.take_along_dim(heads.clamp(min=0).unsqueeze(2), dim=1)
        # One matmul over the outer product; `nn.Bilinear` would run one per label.
        products = (head_vectors.unsqueeze(3) * scores.dependent_vectors.unsqueeze(2)).flatten(2)
        weight = self.tag_bilinear.weight.flatten(1)
        return nn.functional.linear(products, weight, self.tag_bilinear.bias)

    def loss(self, scores: ArcScores, gold: SentenceBatch) -> Tensor:
        trees = [sentence.dependencies for sentence in gold if sentence.dependencies]
        heads = pad_targets([tree.heads for tree in trees], scores.arcs)
        ids = [[self.ids.get(label, IGNORE_INDEX) for label in tree.relations] for tree in trees]
        relation_ids = pad_targets(ids, scores.arcs)
        arc_loss = sum_cross_entropy(scores.arcs, heads)
        relation_loss = sum_cross_entropy(self._score_relations(scores, heads), relation_ids)
        return arc_loss + relation_loss

    def decode(self, scores: ArcScores, batch: SentenceBatch) -> list[DependencyTree]:
        rows = zip(scores.arcs.numpy(force=True), map(len, batch), strict=True)
        batch_heads = [decode_mst(arcs[:length, : length + 1]) for arcs, length in rows]
        relation_scores = self._score_relations(scores, pad_targets(batch_heads, scores.arcs))
        trees = []
        for heads, label_ids in zip(batch_heads, relation_scores.argmax(2).tolist(), strict=True):
            relations = tuple(self.labels[label_id] for label_id in label_ids[: len(heads)])
            trees.append(DependencyTree(heads, relations, "predicted"))
        return trees

    def compare(
        self, gold: DependencyTree, predicted: DependencyTree
    ) -> dict[str, tuple[float, float]]:
        attached = [
            index for index, head in enumerate(gold.heads) if head == predicted.heads[index]
        ]
        labelled_count = sum(gold.relations[i] == predicted.relations[i] for i in attached)
        return {"UAS": (len(attached), len(gold)), "LAS": (labelled_count, len(gold))}

"""Scoring only the elements of a predicate's FrameNet frame, out of hundreds of role labels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from srl_syntax.lexicon import Lexicon
from srl_syntax.models.heads.feature_hashing import embed_bags, hash_features
from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.nn.scaled_linear import ScaledLinear

_NUM_BUCKETS = 8192
# Elements at this index or a later one in their frame file share one index feature.
_MAX_ELEMENT_INDEX = 6


def get_element_features(frame: str, element: str, element_index: int) -> list[str]:
    """Return the features of the element at `element_index` in the frame file of `frame`.

    They are its name with and without the frame's name, the words of its name, and its index.
    """
    words = element.lower().split("_")
    index_feature = f"#{min(element_index, _MAX_ELEMENT_INDEX)}"
    return [f"{frame} {element}", f"={element}", *words, index_feature]


def get_frame_features(frame: str, elements: Sequence[str]) -> list[str]:
    """Return the features of `frame`: its name, and its first three elements with their indices."""
    return [f"{frame}:", *(f"{element}:{index}" for index, element in enumerate(elements[:3]))]


class FrameElements(nn.Module):
    """Scores a frame element as `relu(G g + A a + P p + f) . e`. Other roles score 0.

    `g` has the scores of the argument `a` and the predicate `p` for a few general roles, which may
    be initialized from PropBank's. `f` and `e` are the summed feature embeddings of the frame and
    the element, so rare frames and elements share parameters with frequent ones.

    Args:
        lexicon: Lists the elements of each frame.
        roles: The role labels, in the order of the output.
        num_general_roles: The size of `g`.
        argument_dim: The size of `a`.
        predicate_dim: The size of `p`.
        dropout: The dropout probability of the hidden layer.
        dim: The size of the hidden layer.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        roles: Sequence[str],
        num_general_roles: int,
        argument_dim: int,
        predicate_dim: int,
        dropout: float,
        dim: int = 192,
    ) -> None:
        super().__init__()
        self._lexicon = lexicon
        self._role_ids = {role: role_id for role_id, role in enumerate(roles)}
        self.general = ScaledLinear(num_general_roles, dim, scale=0.1)
        self.argument = ScaledLinear(argument_dim, dim, scale=0.5, bias=False)
        self.predicate = ScaledLinear(predicate_dim, dim, scale=0.5, bias=False)
        self.dropout = Dropout(dropout)
        self.vectors = nn.EmbeddingBag(_NUM_BUCKETS, dim, mode="sum")
        nn.init.normal_(self.vectors.weight, std=0.01)

    def _get_elements(self, frame: str) -> list[str]:
        return list(self._lexicon.senses.get(frame, {}).get("roles", ()))

    def _embed_features(self, feature_lists: Sequence[Sequence[str]]) -> Tensor:
        """Return the summed embedding of each list, with shape (num_lists, dim)."""
        bags = [hash_features(features, _NUM_BUCKETS) for features in feature_lists]
        return embed_bags(self.vectors, bags)

    def forward(
        self, general_scores: Tensor, arguments: Tensor, predicates: Tensor, frames: Sequence[str]
    ) -> Tensor:
        """Return the role scores, of shape (num_predicates, num_arguments, num_roles).

        Args:
            general_scores: Shape (num_predicates, num_arguments, num_general_roles).
            arguments: Shape (num_predicates, num_arguments, argument_dim).
            predicates: Shape (num_predicates, predicate_dim).
            frames: The frame of each predicate.
        """
        frame_features = [get_frame_features(frame, self._get_elements(frame)) for frame in frames]
        frame_vectors = self._embed_features(frame_features)
        predicate_terms = (self.predicate(predicates) + frame_vectors).unsqueeze(1)
        # Shape: (num_predicates, num_arguments, dim)
        hidden = self.general(general_scores) + self.argument(arguments) + predicate_terms
        hidden = self.dropout(hidden.relu())

        # The (predicate index, role id) pairs that the frames allow, and the features of each.
        pairs = []
        element_features = []
        for predicate_index, frame in enumerate(frames):
            for element_index, element in enumerate(self._get_elements(frame)):
                if element in self._role_ids:
                    pairs.append((predicate_index, self._role_ids[element]))
                    element_features.append(get_element_features(frame, element, element_index))
        predicate_indices, role_ids = torch.tensor(pairs, device=hidden.device).long().view(-1, 2).T
        element_vectors = self._embed_features(element_features).unsqueeze(2)
        # Shape: (num_pairs, num_arguments)
        pair_scores = (hidden.index_select(0, predicate_indices) @ element_vectors).squeeze(2)
        scores = pair_scores.new_zeros(len(frames), len(self._role_ids), hidden.size(1))
        return scores.index_put((predicate_indices, role_ids), pair_scores).mT

"""The base class of tag sequence decoders."""

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

# The pseudo-tag before the first word and after the last.
BOUNDARY_TAG = -1
# The score of an ill-formed transition. It is finite so that gradients stay finite.
_INVALID_TRANSITION_SCORE = -1e9
# The target that `cross_entropy` ignores.
_IGNORE_INDEX = -100


class TagDecoder(nn.Module, Registrable):
    """Computes a loss from tag scores, and decodes the best well-formed tag sequence.

    Tag 0 is `O`. With `bio`, role `r` has its `B` tag at `1 + r` and its `I` tag at
    `1 + num_roles + r`. Without it, role `r` is the tag `1 + r` and covers one word.

    Each row of a batch may score only a subset of the roles, in the same layout. Then `columns`, of
    shape (num_rows, num_columns), gives the tag of each column of the scores, and the tags that the
    methods take and return are column indices.

    Args:
        num_roles: The number of role labels. The model supplies it.
        bio: Whether the tags are BIO tags, or one tag for each role. The model supplies it.
    """

    default_implementation = "viterbi"

    def __init__(self, num_roles: int, bio: bool) -> None:
        super().__init__()
        self.num_roles = num_roles
        self.num_tags = 1 + (2 * num_roles if bio else num_roles)
        self.bio = bio

    def score_tag_pairs(self, previous_tags: Tensor, next_tags: Tensor) -> Tensor:
        """Return the learned score of each pair of adjacent tags, which is 0 by default.

        The arguments are broadcast together, and may contain `BOUNDARY_TAG`.
        """
        return torch.zeros_like(previous_tags + next_tags, dtype=torch.float)

    def get_transition_scores(self, device: torch.device, columns: Tensor | None = None) -> Tensor:
        """Return the transition scores, with a large negative score for ill-formed transitions.

        The shape is (num_rows or 1, previous column, next column). The last index of both column
        dimensions is the sequence boundary.
        """
        if columns is None:
            columns = torch.arange(self.num_tags, device=device).unsqueeze(0)
        tags = nn.functional.pad(columns, (0, 1), value=BOUNDARY_TAG)
        previous_tags, next_tags = tags.unsqueeze(2), tags.unsqueeze(1)
        is_inside_tag = next_tags > self.num_roles
        has_same_role = (previous_tags == next_tags) | (previous_tags == next_tags - self.num_roles)
        scores = self.score_tag_pairs(previous_tags, next_tags)
        return scores.masked_fill(is_inside_tag & ~has_same_role, _INVALID_TRANSITION_SCORE)

    def loss(
        self, scores: Tensor, tags: Tensor, mask: Tensor, columns: Tensor | None = None
    ) -> Tensor:
        """Return the negative log-likelihood of `tags`, summed over the words in `mask`.

        `scores` has shape (num_rows, num_words, num_tags); `tags` and `mask` (num_rows, num_words).
        """
        targets = torch.where(mask, tags, _IGNORE_INDEX).flatten()
        return nn.functional.cross_entropy(scores.flatten(0, 1), targets, reduction="sum")

    def decode(
        self, scores: Tensor, mask: Tensor, columns: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Decode `scores`, of shape (num_rows, num_words, num_tags).

        Returns:
            The best tags, of shape (num_rows, num_words) with 0 for padding, and the
            log-probability of every tag, in the shape of `scores`.
        """
        raise NotImplementedError

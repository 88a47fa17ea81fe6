"""Scoring PropBank's numbered roles from their descriptions in the frame files."""

import re
from collections.abc import Sequence

from torch import Tensor, nn

from srl_syntax.data.roles import get_core_number
from srl_syntax.lexicon import Lexicon, Sense
from srl_syntax.models.heads.feature_hashing import embed_bags, hash_features
from srl_syntax.models.heads.senses import SenseScores
from srl_syntax.modules.nn.subnormals import flush_subnormals

_ROLE_NUMBERS = "012345"
_NUM_BUCKETS = 4096
# Replaces a roleset that the frame files lack. Gold data has too few of those to learn them from.
_DEFAULT_ROLESET: Sense = {"roles": {"0": "agent", "1": "thing", "2": ""}}


def get_role_features(lexicon: Lexicon, sense_name: str, role_number: str) -> list[str]:
    """Return the features of one numbered role of the sense `sense_name`.

    They are its number, its function tag, its first words in the frame file's examples, and the
    words of its description. A role that the sense lacks has one feature, which marks its absence.
    """
    sense = lexicon.senses.get(sense_name, {})
    if "roles" not in sense:
        sense = _DEFAULT_ROLESET
    if role_number not in sense["roles"]:
        return [f"{role_number}!"]
    # A stored feature of a role begins with that role's number.
    stored = [feature[1:] for feature in sense.get("cues", "").split() if feature[0] == role_number]
    return [role_number, *stored, *re.findall(r"\w+", sense["roles"][role_number].lower())]


class RoleCues(nn.Module):
    """Scores a numbered role as `sum(A a * P p * r)`, where `r` sums its feature embeddings.

    `ARG2` is the recipient of one verb and the location of another. The frame files say which, even
    for a sense that is not in the training data. `r` is the expectation over the candidate senses.

    Args:
        lexicon: Has the role descriptions.
        roles: The role labels, in the order of the output.
        argument_dim: The size of the argument vector `a`.
        predicate_dim: The size of the predicate vector `p`.
        dim: The size of `r`.
    """

    columns: Tensor

    def __init__(
        self,
        lexicon: Lexicon,
        roles: Sequence[str],
        argument_dim: int,
        predicate_dim: int,
        dim: int,
    ) -> None:
        super().__init__()
        self._lexicon = lexicon
        self._bags_by_sense: dict[str, list[list[int]]] = {}
        self.argument = nn.Linear(argument_dim, dim, bias=False)
        self.predicate = nn.Linear(predicate_dim, dim)
        self.vectors = nn.EmbeddingBag(_NUM_BUCKETS, dim, mode="sum")
        nn.init.ones_(self.predicate.bias)
        nn.init.normal_(self.vectors.weight, std=0.01)
        # Shape: (num_role_numbers, num_roles). Whether the role has that number.
        columns = [[get_core_number(role) == number for role in roles] for number in _ROLE_NUMBERS]
        self.register_buffer("columns", self.vectors.weight.new_tensor(columns), persistent=False)

    def _get_feature_bags(self, sense_name: str) -> list[list[int]]:
        """Return the hashed features of each role number of a sense."""
        # Unknown words can create any number of senses. All have the same roles and one cache key.
        key = sense_name if sense_name in self._lexicon.senses else ""
        if key not in self._bags_by_sense:
            self._bags_by_sense[key] = [
                hash_features(get_role_features(self._lexicon, key, number), _NUM_BUCKETS)
                for number in _ROLE_NUMBERS
            ]
        return self._bags_by_sense[key]

    def _embed_roles(self, sense_scores: SenseScores) -> Tensor:
        """Return `r`, of shape (num_predicates, num_role_numbers, dim)."""
        num_predicates, max_candidates = sense_scores.ids.shape
        # Each distinct sense in the batch is embedded once.
        index_by_sense: dict[str, int] = {}
        rows = []
        for candidates in sense_scores.candidates:
            row = [
                index_by_sense.setdefault(item.sense, len(index_by_sense)) for item in candidates
            ]
            rows.append(row + [0] * (max_candidates - len(row)))
        sense_indices = sense_scores.ids.new_tensor(rows)
        num_senses = len(index_by_sense)

        bags = [bag for name in index_by_sense for bag in self._get_feature_bags(name)]
        scales = sense_indices.new_tensor(list(map(len, bags))).rsqrt().unsqueeze(1)
        # Shape: (num_senses, num_role_numbers * dim)
        role_vectors = (embed_bags(self.vectors, bags) * scales).view(num_senses, -1)
        probabilities = sense_scores.log_probabilities.detach().exp()
        sense_probabilities = probabilities.new_zeros(num_predicates, num_senses)
        sense_probabilities.scatter_add_(1, sense_indices, probabilities)
        expected_vectors = flush_subnormals(sense_probabilities) @ role_vectors
        return expected_vectors.unflatten(1, (len(_ROLE_NUMBERS), -1))

    def forward(self, arguments: Tensor, predicates: Tensor, sense_scores: SenseScores) -> Tensor:
        """Return the role scores, of shape (num_predicates, num_arguments, num_roles).

        Args:
            arguments: Shape (num_predicates, num_arguments, argument_dim).
            predicates: Shape (num_predicates, predicate_dim).
            sense_scores: The sense distribution of each predicate.
        """
        gated = self._embed_roles(sense_scores) * self.predicate(predicates).unsqueeze(1)
        return arguments @ (gated @ self.argument.weight).mT @ self.columns

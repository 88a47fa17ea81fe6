"""Converting between frames and tag ids."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from srl_syntax.data import Argument, Frame, Style, bio
from srl_syntax.data.role_labels import RoleIndex, join_roles


class TagSet:
    """The tags of a `TagDecoder`: `O`, then each role's `B` tag, then each role's `I` tag.

    Args:
        roles: The role labels.
        style: The annotation style. Dependency style has no `I` tags.

    Attributes:
        bio: Whether there are `I` tags.
    """

    def __init__(self, roles: Sequence[str], style: Style) -> None:
        self.roles = roles
        self.bio = style != "dependency"
        self._tags_predicate_words = style == "span"
        # A role's id is also its `B` tag.
        self._role_index = RoleIndex(roles)

    def __len__(self) -> int:
        tags_per_role = 2 if self.bio else 1
        return 1 + len(self.roles) * tags_per_role

    def map_smaller_tag_set(self, num_tags: int) -> list[int]:
        """Map the `num_tags` tags of a set whose roles are a prefix of `roles` to our tag ids."""
        if not self.bio:
            return list(range(num_tags))
        begin_tags = range(1, 1 + num_tags // 2)
        return [0, *begin_tags, *(tag + len(self.roles) for tag in begin_tags)]

    def get_begin_role(self, tag: int) -> str | None:
        """Return the role of a `B` tag, or `None` for any other tag."""
        return self.roles[tag - 1] if 0 < tag <= len(self.roles) else None

    def get_column_tags(self, role_ids: Sequence[Sequence[int]], device: torch.device) -> Tensor:
        """Return the tags that each row may use, of shape (num_rows, num_columns).

        A row has `O`, the `B` tags of its `role_ids`, then their `I` tags. 0 pads both groups.
        """
        max_roles = max(1, *map(len, role_ids))
        padded_ids = [[*row, *[-1] * (max_roles - len(row))] for row in role_ids]
        begin_tags = torch.tensor(padded_ids, device=device) + 1
        groups = [begin_tags.new_zeros(len(role_ids), 1), begin_tags]
        if self.bio:
            groups.append((begin_tags + len(self.roles)) * (begin_tags > 0))
        return torch.cat(groups, dim=1)

    def encode(self, frame: Frame, length: int) -> list[int]:
        """Return the tag of each of `length` words.

        An argument is tagged `O` if its role is unknown or `bio.remove_overlaps` removes it.
        """
        tags = [0] * length
        arguments = frame.arguments if self.bio else join_roles(frame.arguments)
        predicate_spans = frame.marks if self._tags_predicate_words else ()
        for span in bio.remove_overlaps(arguments, predicate_spans):
            if begin_tag := self._role_index.get_id(span.role):
                inside_tags = [begin_tag + len(self.roles)] * (span.end - span.start - 1)
                tags[span.start : span.end] = [begin_tag, *inside_tags]
        return tags

    def decode(self, tags: Sequence[int], log_probabilities: Sequence[float]) -> list[Argument]:
        """Return the spans of well-formed `tags`, scored by the product of their probabilities."""
        spans = []
        num_roles = len(self.roles)
        for start, tag in enumerate(tags):
            if 0 < tag <= num_roles:
                end = start + 1
                while end < len(tags) and tags[end] == tag + num_roles:
                    end += 1
                score = math.exp(sum(log_probabilities[start:end]))
                spans.append(Argument(self.roles[tag - 1], start, end, score=score))
        return spans

"""A model's role labels: one for each role, and one for each set of roles on one head word."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from srl_syntax.data.frame import Argument
from srl_syntax.data.roles import ROLE_SEPARATOR, normalize_role


def join_roles(arguments: Sequence[Argument]) -> Sequence[Argument]:
    """Merge dependency `arguments` on the same word into one with a joined role, like `ACT|PAT`."""
    if len({argument.start for argument in arguments}) == len(arguments):
        return arguments
    roles_by_index = defaultdict(set)
    for argument in arguments:
        roles_by_index[argument.start].add(argument.role)
    return [
        Argument(ROLE_SEPARATOR.join(sorted(roles)), word_index, word_index + 1)
        for word_index, roles in roles_by_index.items()
    ]


def split_roles(arguments: Iterable[Argument]) -> list[Argument]:
    """Return one argument for each part of a joined role. This is the inverse of `join_roles`."""
    return [
        replace(argument, role=role) if role != argument.role else argument
        for argument in arguments
        for role in list(filter(None, argument.role.split(ROLE_SEPARATOR))) or [argument.role]
    ]


class RoleIndex:
    """Maps each of `roles` to its 1-based label id. A lookup accepts both `A0` and `ARG0`."""

    def __init__(self, roles: Sequence[str]) -> None:
        label_ids = {role: label_id for label_id, role in enumerate(roles, start=1)}
        normalized_ids = {normalize_role(role): label_id for role, label_id in label_ids.items()}
        self._label_ids = normalized_ids | label_ids

    def get_id(self, role: str) -> int:
        """Return the label id of `role`, or 0 if it is unknown."""
        return self._label_ids.get(role) or self._label_ids.get(normalize_role(role), 0)

"""Parsing and normalization of PropBank role names."""

import re
from collections.abc import Collection
from functools import lru_cache

# ARG0 and A0, the causer ARGA, and AnCora's arg0-agt; also as a continuation or a reference.
_CORE_ROLE = re.compile(r"(?:[CR]-)*A(?:RG)?([0-9A])(?:-.*)?", re.IGNORECASE)
_SHORT_PREFIX = re.compile(r"^((?:[CR]-)*)A(?=[\dAM](-|$))")
_LONG_PREFIX = re.compile(r"^((?:[CR]-)*)ARG(?=[\dAM](-|$))")
# Separates the roles of a word that has several, as in CoNLL-2009's `ACT|PAT`.
ROLE_SEPARATOR = "|"


@lru_cache(maxsize=4096)
def normalize_role(role: str) -> str:
    """Return OntoNotes' spelling of `role`: `ARG0` for `A0`, and `ARGM-TMP` for `AM-TMP`."""
    parts = role.split(ROLE_SEPARATOR)
    return ROLE_SEPARATOR.join(_SHORT_PREFIX.sub(r"\1ARG", part) for part in parts)


def match_role_spelling(role: str, known_roles: Collection[str]) -> str:
    """Return `role` in the spelling (`A0` or `ARG0`) of the first PropBank role in `known_roles`.

    `role` is unchanged if it is one of `known_roles`, or if they contain no PropBank role.
    """
    if role in known_roles:
        return role
    propbank_roles = (known for known in known_roles if _LONG_PREFIX.match(normalize_role(known)))
    reference_role = next(propbank_roles, role)
    if reference_role == normalize_role(reference_role):
        return normalize_role(role) if _LONG_PREFIX.match(reference_role) else role
    parts = role.split(ROLE_SEPARATOR)
    return ROLE_SEPARATOR.join(_LONG_PREFIX.sub(r"\1A", part) for part in parts)


def get_core_number(role: str) -> str | None:
    """Return the number of a core `role`, such as `0` for `ARG0` and `C-A0`, or else `None`."""
    match = _CORE_ROLE.fullmatch(role)
    return match[1].upper() if match else None


def is_core_role(role: str) -> bool:
    """Return whether `role` is numbered, and is no continuation (`C-`) or reference (`R-`)."""
    return not role.startswith(("C-", "R-")) and get_core_number(role) is not None

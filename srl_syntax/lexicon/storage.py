"""The lexicons that an archive stores with its vocabulary."""

from collections.abc import Mapping
from typing import Any, Protocol

from srl_syntax.lexicon.lexicon import Lexicon


class Vocabulary(Protocol):
    """AllenNLP's `Vocabulary`, which this package does not import."""

    attachments: dict[str, Any]


def get_lexicons(vocab: Vocabulary) -> dict[str, Lexicon]:
    """Return the lexicons stored in `vocab`, keyed by the name of their SRL head."""
    return {name: Lexicon(**data) for name, data in vocab.attachments.get("lexicon", {}).items()}


def attach_lexicons(vocab: Vocabulary, lexicons: Mapping[str, Lexicon]) -> None:
    """Store `lexicons`, keyed by the name of their SRL head, in `vocab`."""
    vocab.attachments["lexicon"] = {name: vars(lexicon) for name, lexicon in lexicons.items()}

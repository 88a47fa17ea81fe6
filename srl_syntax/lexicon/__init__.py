"""The sense inventory: each lemma's candidate senses, with their particles, roles and glosses."""

from srl_syntax.lexicon.lexicon import Candidate, Lexicon, Sense, normalize_lemma

__all__ = ["Candidate", "Lexicon", "Sense", "normalize_lemma"]

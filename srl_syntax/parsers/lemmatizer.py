"""Lemmas from a dictionary."""

from collections.abc import Sequence

from srl_syntax.parsers.parser import Layers, Parser
from srl_syntax.syntax.lemmas import guess_lemmas


@Parser.register("lemmatizer")
class Lemmatizer(Parser):
    """Looks up lemmas in simplemma's dictionary, to replace the gold lemmas of a corpus.

    A model uses the same lemmas for input that has none.

    Args:
        language: An ISO 639-1 language code.
    """

    layers = ("lemmas",)

    def __init__(self, language: str = "en") -> None:
        self._language = language

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        return [{"lemmas": guess_lemmas(words, self._language)} for words in sentences]

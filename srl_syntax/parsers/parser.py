"""The interface of a parser."""

from collections.abc import Collection, Sequence
from typing import Any

from allennlp.common import Registrable

from srl_syntax.data import Sentence
from srl_syntax.data.normalization import normalize_token

# Values for some of the fields of a `Sentence`: tags, lemmas, dependencies and constituents.
Layers = dict[str, Any]


class Parser(Registrable):
    """Predicts syntactic layers. Its only input is the words, so no gold tag can leak into them.

    Attributes:
        layers: The fields of `Sentence` that it predicts.
    """

    layers: tuple[str, ...]

    def spelling(self, word: str) -> str:
        """Return `word` normalized to the form that `parse` receives."""
        return normalize_token(word)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        """Predict the layers of `sentences`, which are non-empty and have no Treebank escapes."""
        raise NotImplementedError

    def labels(self, layer: str) -> Collection[str]:
        """Return the tags, relations or categories of `layer`, or nothing if the set is open."""
        return ()

    def add_to(self, sentences: Sequence[Sentence], overwrite: bool = False) -> list[Sentence]:
        """Return `sentences` with this parser's layers added and marked as predicted.

        Args:
            sentences: Those that are empty or have no word forms are returned unchanged.
            overwrite: Whether to also replace the layers that a sentence already has.
        """
        results = list(sentences)
        target_layers = [
            [name for name in self.layers if overwrite or not getattr(sentence, name)]
            for sentence in sentences
        ]
        indices = [
            index
            for index, sentence in enumerate(sentences)
            if target_layers[index] and len(sentence) and sentence.has_words
        ]
        if not indices:
            return results
        parses = self.parse([list(map(self.spelling, sentences[index].words)) for index in indices])
        for index, parse in zip(indices, parses, strict=True):
            layers = {name: parse[name] for name in target_layers[index]}
            results[index] = results[index].replace_layers(
                layers, dict.fromkeys(layers, "predicted")
            )
        return results

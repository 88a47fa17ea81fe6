"""Running an installed spaCy pipeline on pretokenized sentences."""

import threading
from collections.abc import Collection, Sequence
from typing import Any

from allennlp.common.checks import ConfigurationError

from srl_syntax.data import DependencyTree
from srl_syntax.parsers.parser import Layers, Parser
from srl_syntax.parsers.storage import store_in_archive

_COMPONENT_BY_LAYER = {"tags": "tagger", "lemmas": "lemmatizer", "dependencies": "parser"}


def _load_pipeline(pipeline: Any) -> Any:
    import spacy

    try:
        return spacy.load(pipeline, exclude=["ner", "senter"])
    except OSError as error:
        message = (
            f"spaCy cannot load {pipeline}; install it with: python -m spacy download {pipeline}"
        )
        raise ConfigurationError(message) from error


@Parser.register("spacy")
class SpacyParser(Parser):
    """Predicts the tags, lemmas and dependency trees that the pipeline has components for.

    Args:
        pipeline: An installed pipeline's name, or a directory. It is copied into the archive.
        serialization_dir: The directory of the run or unpacked archive. AllenNLP supplies it.
    """

    def __init__(
        self, pipeline: str = "en_core_web_sm", serialization_dir: str | None = None
    ) -> None:
        archived_path = store_in_archive(
            pipeline, serialization_dir, lambda path: _load_pipeline(pipeline).to_disk(path)
        )
        self._pipeline = _load_pipeline(archived_path or pipeline)
        self._lock = threading.Lock()
        names = self._pipeline.pipe_names
        self.layers = tuple(layer for layer, name in _COMPONENT_BY_LAYER.items() if name in names)
        if not self.layers:
            raise ConfigurationError(f"{pipeline} has no tagger, lemmatizer or parser")

    def labels(self, layer: str) -> Collection[str]:
        if layer == "lemmas":
            return ()
        labels: Collection[str] = self._pipeline.get_pipe(_COMPONENT_BY_LAYER[layer]).labels
        return labels

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        from spacy.tokens import Doc

        with self._lock:
            # The sentence boundaries are given, and spaCy rejects an empty word.
            documents = (
                Doc(
                    self._pipeline.vocab,
                    [word or "_" for word in words],
                    sent_starts=[index == 0 for index in range(len(words))],
                )
                for words in sentences
            )
            return list(map(_extract_layers, self._pipeline.pipe(documents)))


def _extract_layers(document: Any) -> Layers:
    """Return the tags, lemmas and dependency tree of a spaCy `Doc`."""
    heads = tuple(0 if word.head.i == word.i else word.head.i + 1 for word in document)
    return {
        "tags": [word.tag_ for word in document],
        "lemmas": [word.lemma_ for word in document],
        "dependencies": DependencyTree(heads, tuple(word.dep_ for word in document), "predicted"),
    }

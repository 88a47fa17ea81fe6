"""Reading any corpus as training data for a tagger or a parser."""

from collections.abc import Iterator
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader

from srl_syntax.data import Sentence
from srl_syntax.data.normalization import normalize_token
from srl_syntax.dataset_readers.corpus_config import Corpus
from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.formats.base import WarningCounts
from srl_syntax.parsers.folds import assign_fold

_TRAINABLE_LAYERS = ("tags", "dependencies", "constituents")


@DatasetReader.register("srl_treebank")
class TreebankReader(SrlReader):
    """Reads the sentences that have gold annotation of one layer.

    Args:
        layer: The layer to train on: `tags`, `dependencies` or `constituents`.
        held_out: A 0-based fold index and the number of folds. That fold's sentences are skipped.
        targets: The layers that the model's heads predict. The default is `[layer]`.
        syntax: Whether to read `gold` or `predicted` trees, tags and lemmas.
    """

    def __init__(
        self,
        layer: str,
        held_out: tuple[int, int] | None = None,
        targets: list[str] | None = None,
        syntax: str = "gold",
        **kwargs: Any,
    ) -> None:
        if layer not in _TRAINABLE_LAYERS:
            raise ConfigurationError(
                f"layer must be one of {', '.join(_TRAINABLE_LAYERS)}, not {layer!r}"
            )
        if held_out and (held_out[1] < 2 or not 0 <= held_out[0] < held_out[1]):
            raise ConfigurationError(
                "held_out must be a 0-based fold index and a fold count of at least 2, such as "
                f"[0, 5], got {list(held_out)}"
            )
        super().__init__(targets=targets or [layer], syntax=syntax, **kwargs)
        self.layer = layer
        self.held_out = held_out

    def _read_corpus_sentences(
        self, corpus: Corpus, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        for sentence in super()._read_corpus_sentences(corpus, warning_counts):
            if not getattr(sentence, self.layer):
                warning_counts[f"sentences skipped because they have no {self.layer}"] += 1
            elif not self._is_held_out(sentence):
                yield sentence

    def _is_held_out(self, sentence: Sentence) -> bool:
        held_out_fold, num_folds = self.held_out or (None, 1)
        return assign_fold(list(map(normalize_token, sentence.words)), num_folds) == held_out_fold

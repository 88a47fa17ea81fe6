"""Parsers that were trained with `allennlp train`, alone or as a jackknife."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from allennlp.common.checks import ConfigurationError, check_for_gpu
from allennlp.models import load_archive

from srl_syntax.common.archival.bundled_models import resolve_archive_name
from srl_syntax.common.remote_paths import resolve_local_path
from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.errors import FileError
from srl_syntax.models.srl_model import SrlModel
from srl_syntax.parsers.folds import assign_fold
from srl_syntax.parsers.parser import Layers, Parser
from srl_syntax.parsers.storage import store_in_archive

_MAX_BATCH_SENTENCES = 64
# The limit on a batch's sentence count times the square of its longest sentence's length.
_MAX_BATCH_WORD_PAIRS = 50_000
# The configs `training_config/ewt_NAME.jsonnet`, which the error for a missing archive suggests.
_CONFIG_NAMES = ("dependency_parser", "constituency_parser", "tagger")


def _resolve_archive_path(archive: str) -> Path:
    """Return the `model.tar.gz` of `archive`: a bundled model's name, a file or a directory."""
    path = resolve_local_path(resolve_archive_name(archive))
    if path.is_dir():
        path /= "model.tar.gz"
    if not path.is_file():
        directory = path.parent if path.suffix else path
        matching_names = (name for name in _CONFIG_NAMES if name in directory.name)
        config_name = next(matching_names, _CONFIG_NAMES[0])
        raise ConfigurationError(
            f"the parser {path} is missing; train one with, say: allennlp train "
            f"training_config/ewt_{config_name}.jsonnet -s {directory}"
        )
    return path


def _generate_batch_indices(sentences: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """Yield the indices into `sentences` of each batch, from the longest sentences down."""
    indices = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    while indices:
        max_length = len(sentences[indices[0]])
        batch_size = min(max(_MAX_BATCH_WORD_PAIRS // max_length**2, 1), _MAX_BATCH_SENTENCES)
        yield indices[:batch_size]
        del indices[:batch_size]


@Parser.register("allennlp")
class TrainedParser(Parser):
    """Predicts tags, lemmas or trees with a model that has such heads and needs only words.

    Args:
        archive: The name of a bundled model, a `model.tar.gz` or a serialization directory.
        cuda_device: The GPU that runs the model, or -1 for the CPU.
        serialization_dir: The directory of the model that uses this parser, which stores a copy of
            the archive. AllenNLP passes it.
    """

    def __init__(
        self, archive: str, cuda_device: int = -1, serialization_dir: str | None = None
    ) -> None:
        check_for_gpu(cuda_device)
        stored_path = store_in_archive(
            archive,
            serialization_dir,
            lambda destination: shutil.copyfile(_resolve_archive_path(archive), destination),
        )
        try:
            loaded_archive = load_archive(
                stored_path or _resolve_archive_path(archive), cuda_device
            )
        except FileError as error:
            raise FileError(archive, *error.args[1:]) from error
        model = loaded_archive.model
        reader = loaded_archive.dataset_reader
        if not (
            isinstance(model, SrlModel)
            and isinstance(reader, SrlReader)
            and model.layer_heads
            and reader.requires_only_words
        ):
            raise ConfigurationError(f"{archive} is no parser: it gives no syntax from words alone")
        self._model: SrlModel = model.eval()
        self._reader: SrlReader = reader
        self._heads = model.layer_heads
        self.layers = tuple(self._heads)
        # The `held_out` of a `TreebankReader`: the excluded fold and the number of folds.
        self.held_out: tuple[int, int] | None = getattr(reader, "held_out", None)

    def labels(self, layer: str) -> Collection[str]:
        return self._heads[layer].get_label_set()

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        results = {}
        for batch_indices in _generate_batch_indices(sentences):
            unannotated = (
                Sentence(tuple(sentences[index]), annotated=False) for index in batch_indices
            )
            instances = list(map(self._reader.text_to_instance, unannotated))
            for instance in instances:
                self._reader.apply_token_indexers(instance)
            predictions = self._model.label(instances, [head.name for head in self._heads.values()])
            for index, sentence in zip(batch_indices, predictions, strict=True):
                results[index] = {layer: getattr(sentence, layer) for layer in self.layers}
        return [results[index] for index in range(len(sentences))]


@Parser.register("jackknife")
class Jackknife(Parser):
    """Parses each sentence with the parser whose training data excluded that sentence's fold.

    A parser is much more accurate on its own training data, so an SRL model that trained on those
    parses would rely on syntax too much.

    Args:
        archives: One parser archive for each fold, in any order.
        cuda_device: The GPU that runs the model, or -1 for the CPU.
        serialization_dir: The directory of the model that uses this parser, which stores a copy of
            each archive. AllenNLP passes it.
    """

    def __init__(
        self, archives: list[str], cuda_device: int = -1, serialization_dir: str | None = None
    ) -> None:
        parsers = [TrainedParser(archive, cuda_device, serialization_dir) for archive in archives]
        self._parsers = sorted(parsers, key=lambda parser: parser.held_out or ())
        folds = [parser.held_out for parser in self._parsers]
        if not folds or folds != [(fold, len(folds)) for fold in range(len(folds))]:
            raise ConfigurationError(f"a jackknife needs a parser for each fold, but has {folds}")
        if len({parser.layers for parser in parsers}) > 1:
            raise ConfigurationError("the parsers of a jackknife must be of one kind")
        self.layers = parsers[0].layers

    def labels(self, layer: str) -> Collection[str]:
        return {label for parser in self._parsers for label in parser.labels(layer)}

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        folds = [assign_fold(words, len(self._parsers)) for words in sentences]
        layers_by_fold = []
        for parser_fold, parser in enumerate(self._parsers):
            pairs = zip(sentences, folds, strict=True)
            fold_sentences = [words for words, fold in pairs if fold == parser_fold]
            layers_by_fold.append(iter(parser.parse(fold_sentences)))
        return [next(layers_by_fold[fold]) for fold in folds]

"""The dataset reader that all the registered readers derive from."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, ClassVar

from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance, TokenIndexer, Vocabulary
from allennlp.data.fields import TextField
from allennlp.data.token_indexers import SingleIdTokenIndexer
from more_itertools import chunked

from srl_syntax.data import DependencyTree, Sentence
from srl_syntax.dataset_readers.augmentation import augment_sentence
from srl_syntax.dataset_readers.corpus_config import Corpus, parse_corpus_configs
from srl_syntax.dataset_readers.corpus_paths import locate_corpus
from srl_syntax.dataset_readers.input_requirements import InputRequirements
from srl_syntax.dataset_readers.instance_builder import InstanceBuilder
from srl_syntax.dataset_readers.syntax_annotator import SyntaxAnnotator
from srl_syntax.dataset_readers.tree_fields import get_tree_origin
from srl_syntax.formats import ReadOptions, read_corpus
from srl_syntax.formats.base import WarningCounts
from srl_syntax.parsers.parser import Parser

logger = logging.getLogger(__name__)

_LAYER_BY_TREE_TYPE = {None: None, "dependency": "dependencies", "constituent": "constituents"}
_DEFAULT_CORPUS = Corpus()
# The number of sentences that are passed to the parsers and the teacher at once.
_SENTENCES_PER_CHUNK = 256


@DatasetReader.register("srl_auto")
class SrlReader(DatasetReader):
    """Reads a corpus in any supported format as one instance per sentence, with all its frames.

    Args:
        token_indexers: The indexers of the `tokens` field. Each token has `text`, `lemma_` and
            `tag_`. The default is one `single_id` indexer of lowercased words.
        trees: The tree type that the syntax encoder reads: `dependency`, `constituent` or null.
        pruner_trees: The tree type that the pruner reads: `dependency`, `constituent` or null.
        targets: The layers that the model's heads predict, besides frames. Training sets this.
        missing_trees: What to do if a sentence lacks the encoder's tree: `error` raises an error,
            and `flat` substitutes a flat tree.
        source: Instructions for obtaining the corpus, shown in the error for a missing file.
        language: The ISO 639-1 code, for lemmatization and tokenization.
        syntax: Whether to read `gold` or `predicted` trees, tags and lemmas. The default is the
            predicted ones if a format has both.
        tags: Overrides `syntax` for part-of-speech tags: `gold` or `predicted`.
        lemmas: Overrides `syntax` for lemmas: `gold` or `predicted`.
        style: Whether to read `span` or `dependency` arguments, if a file has both or does not
            declare its style.
        columns: The column names of a CoNLL-2005 or BIO file, excluding its role columns.
        dependencies: The companion file that holds the dependency trees. In the path, `{name}` is
            the data file's name and `{stem}` is that name without its suffix. A path with either
            is relative to the data file's directory.
        constituents: The companion file that holds the constituent trees, as for `dependencies`.
        parsers: Parsers that add the tags, lemmas and trees that a sentence lacks, in order of
            priority. If `syntax` is `predicted`, they also replace a file's layers unless those are
            known to be predicted.
        corrupt: The probability that a word of a dependency tree is given a wrong head.
        corruption_seed: The seed for `corrupt`, which is combined with each sentence's words.
        file_syntax: The origin of the trees in a file that does not declare it: `gold`, `predicted`
            or `undeclared`. The default is `undeclared` with `parsers`, and otherwise `syntax`.
    """

    format: ClassVar[str | None] = None

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer] | None = None,
        trees: str | None = None,
        pruner_trees: str | None = None,
        targets: list[str] | None = None,
        missing_trees: str = "error",
        source: str | None = None,
        language: str = "en",
        syntax: str | None = None,
        tags: str | None = None,
        lemmas: str | None = None,
        style: str | None = None,
        columns: list[str] | None = None,
        dependencies: str | None = None,
        constituents: str | None = None,
        parsers: list[Lazy[Parser]] | None = None,
        corrupt: float = 0.0,
        corruption_seed: int = 0,
        file_syntax: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        _validate_tree_options(trees, pruner_trees, missing_trees, corrupt)
        if token_indexers is None:
            token_indexers = {"tokens": SingleIdTokenIndexer(lowercase_tokens=True)}
        self.language = language
        self._token_indexers = token_indexers
        self._source = source
        self._target_layers = targets or []
        self._corrupts_trees = corrupt > 0
        # ReadOptions validates these strings. AllenNLP cannot build a parameter of a Literal type.
        literal_options: dict[str, Any] = {
            "syntax": syntax,
            "tags": tags,
            "lemmas": lemmas,
            "style": style,
            "file_syntax": file_syntax or ("undeclared" if parsers else None),
        }
        self._options = ReadOptions(
            **literal_options, columns=columns, dependencies=dependencies, constituents=constituents
        )
        indexers_by_feature = {
            getattr(indexer, "_feature_name", None): indexer for indexer in token_indexers.values()
        }
        self._tag_namespace = getattr(indexers_by_feature.get("tag_"), "namespace", None)
        self.parsers = [
            parser.construct(serialization_dir=self.serialization_dir) for parser in parsers or ()
        ]
        self._requirements = InputRequirements(
            encoder_layer=_LAYER_BY_TREE_TYPE[trees],
            pruner_layer=_LAYER_BY_TREE_TYPE[pruner_trees],
            reads_tags="tag_" in indexers_by_feature,
            allows_flat_trees=missing_trees == "flat",
        )
        if "tags" in self._target_layers and self._requirements.reads_tags and not self.parsers:
            raise ConfigurationError(
                "a model cannot predict the tags that it reads: set tags=false"
            )
        self._annotator = SyntaxAnnotator(
            self.parsers,
            self._requirements,
            self._options,
            self._target_layers,
            self.serialization_dir,
        )
        self._instance_builder = InstanceBuilder(
            self._requirements,
            self._annotator,
            has_token_indexers=bool(token_indexers),
            language=language,
            corruption_probability=corrupt,
            corruption_seed=corruption_seed,
        )

    @property
    def requires_only_words(self) -> bool:
        """Whether the model reads no tags and no trees."""
        return not self._requirements.syntax_layers

    def read_sentences(
        self, file_path: str | PathLike[str], format: str | None = None, **option_overrides: Any
    ) -> Iterator[Sentence]:
        """Read the sentences of a corpus, with the layers of companion files that the model uses.

        Args:
            file_path: The file or directory to read.
            format: The name of its format. The default is the reader's format, or auto-detection.
            option_overrides: Fields of `ReadOptions` that override the reader's.
        """
        path = locate_corpus(file_path, self._source)
        options = replace(self._options, **option_overrides)
        layers = [*self._requirements.layers, *self._target_layers]
        return read_corpus(path, format or self.format, options, layers)

    def annotate_syntax(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return `sentences` with their missing tags, lemmas and trees added by the parsers."""
        return self._annotator.annotate_sentences(sentences)

    def validate_parsers(self, vocab: Vocabulary) -> None:
        """Raise a `ConfigurationError` if a parser's label scheme differs from that of `vocab`."""
        self._annotator.validate_parsers(vocab, self._tag_namespace)

    def text_to_instance(self, sentence: Sentence) -> Instance:
        """Build the instance of `sentence`, or raise an `InputError` if it lacks an input layer."""
        return self._instance_builder.build_instance(sentence, sentence, sentence, _DEFAULT_CORPUS)

    def apply_token_indexers(self, instance: Instance) -> None:
        if isinstance(tokens := instance.fields.get("tokens"), TextField):
            tokens.token_indexers = self._token_indexers

    def _read(self, file_path: Any) -> Iterator[Instance]:
        for corpus in parse_corpus_configs(file_path):
            yield from self._read_corpus_instances(corpus)

    def _read_corpus_sentences(
        self, corpus: Corpus, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        """Read the sentences of `corpus`. A subclass counts those it skips in `warning_counts`."""
        path = corpus.resolve_path(self._source)
        options = replace(self._options, **corpus.read_option_overrides)
        layers = [*self._requirements.layers, *filter(corpus.supervises_layer, self._target_layers)]
        return read_corpus(path, self.format, options, layers)

    def _read_corpus_instances(self, corpus: Corpus) -> Iterator[Instance]:
        """Yield this worker's instances of `corpus`, then log its warnings and tree origins."""
        warning_counts = WarningCounts()
        origin_counts: Counter[str] = Counter()
        teacher = Parser.by_name("allennlp")(corpus.teacher) if corpus.teacher else None
        sentences = self.shard_iterable(self._read_corpus_sentences(corpus, warning_counts))
        for chunk in chunked(sentences, _SENTENCES_PER_CHUNK):
            if corpus.vary:
                chunk = [augment_sentence(sentence, corpus.vary) for sentence in chunk]
            gold_chunk = list(map(corpus.select_annotations, chunk))
            if teacher:
                gold_chunk = teacher.add_to(gold_chunk)
            parsed_chunk = self.annotate_syntax(chunk)
            for unparsed, sentence, gold in zip(chunk, parsed_chunk, gold_chunk, strict=True):
                instance = self._instance_builder.build_instance(sentence, unparsed, gold, corpus)
                self._annotator.validate_tag_origin(sentence)
                self._update_counts(sentence, origin_counts, warning_counts)
                yield instance
        warning_counts.log(corpus.path)
        logger.info("%s: syntax: %s", corpus.path, ", ".join(origin_counts) or "none")

    def _update_counts(
        self, sentence: Sentence, origin_counts: Counter[str], warning_counts: WarningCounts
    ) -> None:
        """Count the origins of the input trees of `sentence`, and any substituted layer."""
        for layer in self._requirements.tree_layers:
            tree = getattr(sentence, layer)
            is_corrupted = self._corrupts_trees and isinstance(tree, DependencyTree)
            origin_counts["corrupted" if is_corrupted else get_tree_origin(tree)] += 1
            if not tree:
                warning_counts["sentences given a flat tree, as they have none"] += 1
        if (
            sentence.lemmas
            and not self._target_layers
            and not self._annotator.get_input_lemmas(sentence)
        ):
            warning_counts["sentences whose gold lemmas are replaced by the lemmatizer's"] += 1


def _validate_tree_options(
    trees: str | None, pruner_trees: str | None, missing_trees: str, corrupt: float
) -> None:
    """Raise a `ConfigurationError` if one of these `SrlReader` parameters is invalid."""
    for name, tree_type in (("trees", trees), ("pruner_trees", pruner_trees)):
        if tree_type not in _LAYER_BY_TREE_TYPE:
            raise ConfigurationError(f"{name} must be dependency or constituent, not {tree_type!r}")
    if missing_trees not in ("error", "flat"):
        raise ConfigurationError(f"missing_trees must be error or flat, not {missing_trees!r}")
    if not 0 <= corrupt <= 1:
        raise ConfigurationError(f"corrupt must be a probability from 0 to 1, got {corrupt}")
    if corrupt and "dependency" not in (trees, pruner_trees):
        raise ConfigurationError(
            f"corrupt={corrupt} needs dependency trees, got trees={trees!r} and "
            f"pruner_trees={pruner_trees!r}"
        )

"""Build a model's vocabulary, and the lexicon of each of its SRL heads."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary

from srl_syntax.common.archival.assets import attach_distances, get_distance_counts
from srl_syntax.data import Style
from srl_syntax.data.roles import match_role_spelling
from srl_syntax.dataset_readers.fields import SentenceExample, get_example
from srl_syntax.dataset_readers.tree_fields import CONSTITUENTS, RELATIONS, WORD_LABEL
from srl_syntax.lexicon import Lexicon
from srl_syntax.lexicon.storage import attach_lexicons, get_lexicons
from srl_syntax.models.heads.charts import get_categories
from srl_syntax.models.heads.head import Head, get_label_namespace
from srl_syntax.models.heads.senses import get_sense_feature_namespace, get_sense_namespace
from srl_syntax.models.source_model import SourceModel, find_source_head
from srl_syntax.syntax.pruning import count_argument_distances
from srl_syntax.training.lexicons import build_lexicon


@Vocabulary.register("srl", constructor="from_instances_and_frame_files")
class SrlVocabulary(Vocabulary):
    """A vocabulary with each head's labels, and each SRL head's senses and lexicon.

    The lexicons are stored in the archive, so the frame files are needed for training only.
    """

    @classmethod
    def from_instances_and_frame_files(
        cls,
        instances: Iterable[Instance],
        heads: list[tuple[str, str]] | None = None,
        start_from: str | None = None,
        frozen: list[str] | None = None,
        frame_files: str | None = None,
        min_count: dict[str, int] | None = None,
        max_vocab_size: int | dict[str, int] | None = None,
        pretrained_files: dict[str, str] | None = None,
        only_include_pretrained_words: bool = False,
        min_pretrained_embeddings: dict[str, int] | None = None,
    ) -> Vocabulary:
        """Build the vocabulary of `instances`, then add each head's labels, senses and lexicon.

        Args:
            instances: The training instances.
            heads: The name and type of each head. Training sets it from the model's config.
            start_from: The source model, whose token ids are kept. Training sets it from the
                model's config.
            frozen: The source model's namespaces that get no new tokens. Training adds those
                whose embeddings come from a file.
            frame_files: The directory of PropBank or FrameNet frame files. By default a directory
                `frames` (FrameNet: `frame`) near the training data.
            min_count: For each namespace, the minimum frequency of a token.
            max_vocab_size: The maximum number of tokens, for all namespaces or for each.
            pretrained_files: For each namespace, a file of pretrained embeddings.
            only_include_pretrained_words: Whether to omit the tokens that are not in the
                namespace's embedding file.
            min_pretrained_embeddings: For each namespace, the number of tokens from the start of
                its embedding file to include even if they are not in the data.
        """
        examples: list[SentenceExample] = []

        def collect_examples() -> Iterator[Instance]:
            for instance in instances:
                examples.append(get_example(instance))
                yield instance

        vocab = cls.from_instances(
            collect_examples(),
            min_count=min_count or {},
            max_vocab_size=max_vocab_size or {},
            pretrained_files=pretrained_files,
            only_include_pretrained_words=only_include_pretrained_words,
            min_pretrained_embeddings=min_pretrained_embeddings or {},
        )
        head_classes: dict[str, Any] = {
            name: Head.by_name(head_type) for name, head_type in heads or [("frames", "sequence")]
        }
        srl_head_names = [
            name for name, head_class in head_classes.items() if head_class.layer == "frames"
        ]
        srl_examples = _group_examples_by_head(examples, srl_head_names)
        styles = {name: _detect_head_style(name, srl_examples[name]) for name in srl_head_names}
        if start_from is not None:
            source = SourceModel.read(start_from)
            vocab = _extend_source_vocabulary(source, vocab, styles, head_classes, frozen or ())
        lexicons = get_lexicons(vocab)
        for name, head_class in head_classes.items():
            head_examples = srl_examples.get(name) or [
                example for example in examples if getattr(example.gold, head_class.layer)
            ]
            _add_labels(vocab, name, head_class, head_examples)
        first_style = next(iter(styles.values()), None)
        for name, head_examples in srl_examples.items():
            # `frame_files` holds the first head's inventory, either FrameNet's or PropBank's.
            has_same_inventory = (styles[name] == "framenet") == (first_style == "framenet")
            directory = Path(frame_files) if frame_files and has_same_inventory else None
            lexicon = build_lexicon(head_examples, styles[name], directory, lexicons.get(name))
            _add_senses(vocab, name, head_examples, lexicon)
            lexicons[name] = lexicon
        attach_lexicons(vocab, lexicons)
        if not get_distance_counts(vocab):
            distance_counts = Counter[Any]()
            for example in examples:
                distance_counts.update(count_argument_distances(example.sentence))
            attach_distances(vocab, distance_counts)
        return vocab


def _group_examples_by_head(
    examples: Iterable[SentenceExample], head_names: Sequence[str]
) -> dict[str, list[SentenceExample]]:
    """Assign each example that has frames to one of the SRL heads `head_names`.

    If its corpus names no head, it goes to the first head that has its style or no examples yet,
    and otherwise to the first head. The model routes examples in the same way.
    """
    if not head_names:
        return {}
    examples_by_head: dict[str, list[SentenceExample]] = {name: [] for name in head_names}
    unassigned_by_style = defaultdict(list)
    for example in examples:
        if not example.gold.frames:
            continue
        if example.corpus.head is None:
            unassigned_by_style[example.gold.style].append(example)
        elif example.corpus.head in examples_by_head:
            examples_by_head[example.corpus.head].append(example)
        else:
            raise ConfigurationError(
                f"{example.corpus.path} is for the head {example.corpus.head}, but the SRL heads "
                f"are {', '.join(head_names)}"
            )
    for style, unassigned in unassigned_by_style.items():
        matching_names = (
            name
            for name, assigned in examples_by_head.items()
            if not assigned or assigned[0].gold.style == style
        )
        head_name = next(matching_names, head_names[0])
        examples_by_head[head_name] = unassigned + examples_by_head[head_name]
    return examples_by_head


def _detect_head_style(head_name: str, examples: Sequence[SentenceExample]) -> Style:
    """Return the one style of a head's `examples`. Raise if they mix styles or lack arguments."""
    styles = sorted({example.gold.style for example in examples})
    if len(styles) > 1:
        raise ConfigurationError(
            f"the training data mixes styles: {' and '.join(styles)}; each needs a head of its own"
        )
    if not any(frame.arguments for example in examples for frame in example.gold.frames):
        raise ConfigurationError(
            f"the training data has no predicate with an argument for {head_name}"
        )
    return styles[0]


def _add_labels(
    vocab: Vocabulary, head_name: str, head_class: type[Head], examples: Iterable[SentenceExample]
) -> None:
    """Add a head's labels in order of decreasing frequency, after those of the source model."""
    namespace = get_label_namespace(head_name)
    counts = dict.fromkeys(vocab.get_token_to_index_vocabulary(namespace), 0)
    for example in examples:
        for label in head_class.labels_of(example.gold):
            if head_class.layer == "frames":
                label = match_role_spelling(label, counts)
            counts[label] = counts.get(label, 0) + 1
    vocab.add_tokens_to_namespace(sorted(counts, key=lambda label: -counts[label]), namespace)
    # A syntax encoder may read this head's trees.
    if head_class.layer == "dependencies":
        vocab.add_tokens_to_namespace(list(counts), RELATIONS)
    elif head_class.layer == "constituents":
        vocab.add_tokens_to_namespace([WORD_LABEL, *get_categories(counts)], CONSTITUENTS)


def _add_senses(
    vocab: Vocabulary, head_name: str, examples: Iterable[SentenceExample], lexicon: Lexicon
) -> None:
    """Add the senses in `examples` and in `lexicon`, and the features that senses share."""
    data_senses = [
        frame.sense for example in examples for frame in example.gold.frames if frame.sense
    ]
    lexicon_senses = [sense for entries in lexicon.lemmas.values() for sense, _, _ in entries]
    senses = list(dict.fromkeys([*data_senses, *lexicon_senses]))
    vocab.add_tokens_to_namespace(senses, get_sense_namespace(head_name))
    feature_strings = (lexicon.senses.get(sense, {}).get("cues", "") for sense in senses)
    feature_counts = Counter(feature for text in feature_strings for feature in text.split())
    # A feature of a single sense would be redundant with that sense's embedding.
    shared_features = [feature for feature, count in feature_counts.items() if count > 1]
    vocab.add_tokens_to_namespace(shared_features, get_sense_feature_namespace(head_name))


def _get_head_namespaces(head_name: str) -> tuple[str, str, str]:
    return (
        get_label_namespace(head_name),
        get_sense_namespace(head_name),
        get_sense_feature_namespace(head_name),
    )


def _extend_source_vocabulary(
    source: SourceModel,
    data_vocab: Vocabulary,
    styles: Mapping[str, Style],
    head_names: Iterable[str],
    frozen_namespaces: Iterable[str],
) -> Vocabulary:
    """Return a vocabulary with the token ids of `source`, followed by the new tokens.

    Args:
        source: The source model. A head's namespaces are copied only if the head is retained.
        data_vocab: The vocabulary of the new training data.
        styles: The style of each SRL head of the new model.
        head_names: All heads of the new model.
        frozen_namespaces: The namespaces that get no new tokens.
    """
    source_lexicons = get_lexicons(source.vocab)
    source_namespaces = source.vocab.get_namespaces()
    head_namespaces = {
        namespace for name in source.model_config.heads for namespace in _get_head_namespaces(name)
    }
    # Maps each namespace of the new vocabulary to the source namespace that it copies.
    namespace_map = {namespace: namespace for namespace in source_namespaces - head_namespaces}
    lexicons = {}
    for name in head_names:
        source_name = name
        if name in styles:
            match = find_source_head(name, styles[name], source_lexicons)
            if match is None or source_lexicons[match].style != styles[name]:
                continue
            source_name = match
            lexicons[name] = copy.deepcopy(source_lexicons[source_name])
        namespace_map.update(
            zip(_get_head_namespaces(name), _get_head_namespaces(source_name), strict=True)
        )
    vocab = Vocabulary()
    for namespace, source_namespace in namespace_map.items():
        if source_namespace in source_namespaces:
            tokens = list(source.vocab.get_token_to_index_vocabulary(source_namespace))
            vocab.add_tokens_to_namespace(tokens, namespace)
    # In a frozen namespace, a new token would get no pretrained embedding.
    for namespace in data_vocab.get_namespaces() - set(frozen_namespaces):
        tokens = list(data_vocab.get_token_to_index_vocabulary(namespace))
        vocab.add_tokens_to_namespace(tokens, namespace)
    attach_lexicons(vocab, lexicons)
    attach_distances(vocab, get_distance_counts(source.vocab))
    return vocab

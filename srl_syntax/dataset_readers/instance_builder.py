"""Building the fields of an AllenNLP `Instance` from a `Sentence`."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from allennlp.data import Field, Instance, Token
from allennlp.data.fields import TextField

from srl_syntax.data import ConstituentTree, DependencyTree, Sentence
from srl_syntax.data.normalization import normalize_token
from srl_syntax.dataset_readers.corpus_config import Corpus
from srl_syntax.dataset_readers.fields import SentenceExample, SentenceField
from srl_syntax.dataset_readers.input_requirements import InputRequirements
from srl_syntax.dataset_readers.syntax_annotator import SyntaxAnnotator
from srl_syntax.dataset_readers.tree_fields import ConstituentField, DependencyField
from srl_syntax.syntax.corruption import corrupt_tree
from srl_syntax.syntax.lemmas import LazyLemmas

_MISSING_LAYER_HINTS = {
    "words": "put the CoNLL-U file that has them beside it, or set the reader's `dependencies`",
    "tags": 'supply "pos", or train with `tags=false`',
    "dependencies": 'supply "heads" and "deprels", or a CoNLL-U companion file',
    "constituents": 'supply "tree", or a companion file of Treebank brackets',
}


class InstanceBuilder:
    """Builds instances with a `sentences` field, and `tokens` and `trees` fields if they are read.

    Args:
        requirements: The layers that the model reads.
        annotator: Decides which lemmas and trees are valid inputs.
        has_token_indexers: Whether to build the `tokens` field.
        language: The ISO 639-1 code, for lemmatizing sentences without usable lemmas.
        corruption_probability: The probability that a word's dependency head is corrupted.
        corruption_seed: The seed for corruption, which is combined with each sentence's words.
    """

    def __init__(
        self,
        requirements: InputRequirements,
        annotator: SyntaxAnnotator,
        has_token_indexers: bool,
        language: str,
        corruption_probability: float,
        corruption_seed: int,
    ) -> None:
        self._requirements = requirements
        self._annotator = annotator
        self._has_token_indexers = has_token_indexers
        self._language = language
        self._corruption_probability = corruption_probability
        self._corruption_seed = corruption_seed

    def build_instance(
        self, sentence: Sentence, unparsed: Sentence, gold: Sentence, corpus: Corpus
    ) -> Instance:
        """Build the instance of one sentence.

        Args:
            sentence: The input, including the layers that the parsers added.
            unparsed: The same sentence before parsing, which identifies the layers from the file.
            gold: The training targets.
            corpus: The configuration of the corpus that contains the sentence.

        Raises:
            InputError: If `sentence` lacks a required layer, or a tree has the wrong origin.
        """
        self._validate_required_layers(sentence)
        self._annotator.validate_tree_origins(sentence)
        example = self._build_example(sentence, unparsed, gold, corpus)
        sentence = example.sentence
        fields: dict[str, Field] = {"sentences": SentenceField(example)}
        if self._has_token_indexers:
            fields["tokens"] = _build_text_field(sentence, example.lemmas)
        if self._requirements.encoder_layer == "dependencies":
            dependencies = sentence.dependencies or DependencyTree.build_flat(len(sentence))
            fields["trees"] = DependencyField(dependencies)
        elif self._requirements.encoder_layer == "constituents":
            constituents = sentence.constituents or ConstituentTree.build_flat(len(sentence))
            fields["trees"] = ConstituentField(constituents)
        return Instance(fields)

    def _build_example(
        self, sentence: Sentence, unparsed: Sentence, gold: Sentence, corpus: Corpus
    ) -> SentenceExample:
        input_lemmas = self._annotator.get_input_lemmas(sentence)
        has_gold_lemmas = bool(input_lemmas) and sentence.get_origin("lemmas") == "gold"
        has_gold_tags = self._requirements.reads_tags and sentence.get_origin("tags") == "gold"
        layer_sources = {
            layer: "file" if getattr(sentence, layer) is getattr(unparsed, layer) else "parser"
            for layer in self._requirements.syntax_layers
        }
        return SentenceExample(
            sentence=self._corrupt_dependencies(sentence),
            gold=gold,
            lemmas=input_lemmas or LazyLemmas(sentence.words, self._language),
            inputs=layer_sources,
            has_gold_features=has_gold_lemmas or has_gold_tags,
            language=self._language,
            corpus=corpus,
        )

    def _corrupt_dependencies(self, sentence: Sentence) -> Sentence:
        """Corrupt the dependency tree if corruption is enabled, unless it is corrupted already."""
        tree = sentence.dependencies
        if not self._corruption_probability or not tree or tree.syntax == "corrupted":
            return sentence
        rng = Random(f"{self._corruption_seed} {' '.join(sentence.words)}")
        return replace(sentence, dependencies=corrupt_tree(tree, self._corruption_probability, rng))

    def _validate_required_layers(self, sentence: Sentence) -> None:
        """Raise an `InputError` that says how to supply each missing layer of `sentence`."""
        if len(sentence) == 0:
            return
        missing_layers = [] if sentence.has_words else ["words"]
        for layer in self._requirements.syntax_layers:
            if not getattr(sentence, layer) and not self._requirements.is_optional(layer):
                missing_layers.append(layer)
        if missing_layers:
            hints = [f"{layer} ({_MISSING_LAYER_HINTS[layer]})" for layer in missing_layers]
            if sentence.has_words:
                hints.append("the reader's `parsers` can add them too")
            raise sentence.build_error(
                f"the model needs what this sentence lacks: {'; '.join(hints)}"
            )


def _build_text_field(sentence: Sentence, lemmas: Sequence[str]) -> TextField:
    tags = sentence.tags or ("",) * len(sentence)
    return TextField(
        [
            Token(normalize_token(word), lemma_=normalize_token(lemma), tag_=tag)
            for word, lemma, tag in zip(sentence.words, lemmas, tags, strict=True)
        ]
    )

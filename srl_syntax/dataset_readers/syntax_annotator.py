"""Adding predicted syntax to sentences, and keeping gold annotation out of a model's input."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from allennlp.data import Vocabulary

from srl_syntax.data import Sentence
from srl_syntax.data.sentence import WORD_LAYERS
from srl_syntax.dataset_readers.input_requirements import InputRequirements
from srl_syntax.dataset_readers.schemes import validate_label_scheme
from srl_syntax.formats import ReadOptions
from srl_syntax.parsers.parser import Parser


class SyntaxAnnotator:
    """Runs a reader's parsers, and applies the rules against leakage of gold annotation.

    Args:
        parsers: The parsers that add missing layers, in order of priority.
        requirements: The layers that the model reads.
        options: The reader's options, which request gold or predicted layers.
        target_layers: The layers that the model predicts, besides frames.
        serialization_dir: The directory of the training run or of the extracted archive, if any.
    """

    def __init__(
        self,
        parsers: Sequence[Parser],
        requirements: InputRequirements,
        options: ReadOptions,
        target_layers: Sequence[str],
        serialization_dir: str | None,
    ) -> None:
        self._parsers = parsers
        self._requirements = requirements
        self._options = options
        self._target_layers = target_layers
        self._serialization_dir = serialization_dir

    def annotate_sentences(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return `sentences` with their missing layers added by the parsers.

        A sentence that was read from a file keeps its original in `source.unmerged_sentence`.
        """
        annotated = list(map(self._remove_gold_layers, sentences))
        for parser in self._parsers:
            used_layers = self._get_used_layers(parser)
            incomplete_indices = [
                index
                for index, sentence in enumerate(annotated)
                if not all(getattr(sentence, layer) for layer in used_layers)
            ]
            parsed = parser.add_to([annotated[index] for index in incomplete_indices])
            for index, sentence in zip(incomplete_indices, parsed, strict=True):
                if sentence.source and not sentence.source.unmerged_sentence:
                    source = replace(sentence.source, unmerged_sentence=sentences[index])
                    sentence = replace(sentence, source=source)
                annotated[index] = sentence
        return annotated

    def get_input_lemmas(self, sentence: Sentence) -> Sequence[str] | None:
        """Return the lemmas of `sentence`, or `None` if they are absent or would leak gold data.

        Unless the reader's `lemmas` option requests them, a file's lemmas are withheld from a model
        that has target layers, and gold lemmas are withheld when the syntax is predicted.
        """
        if self._target_layers and sentence.source and not self._options.lemmas:
            return None
        origins = [self._options.syntax, *map(sentence.get_origin, self._requirements.tree_layers)]
        is_leak = "predicted" in origins and sentence.get_origin("lemmas") == "gold"
        if is_leak and not self._options.is_gold_requested("lemmas"):
            return None
        return sentence.lemmas

    def validate_parsers(self, vocab: Vocabulary, tag_namespace: str | None) -> None:
        """Raise a `ConfigurationError` if a parser's label scheme differs from that of `vocab`."""
        for layer in self._requirements.layers:
            if parser := next((parser for parser in self._parsers if layer in parser.layers), None):
                validate_label_scheme(parser, layer, vocab, tag_namespace)

    def validate_tree_origins(self, sentence: Sentence) -> None:
        """Raise an `InputError` if an input tree's declared origin is not the requested one."""
        expected = self._options.syntax
        for layer in self._requirements.tree_layers:
            tree = getattr(sentence, layer)
            if expected and tree and tree.syntax and tree.syntax != expected:
                raise sentence.build_error(
                    f"the reader asks for {expected} syntax, but this tree is {tree.syntax}; give "
                    f"{expected} trees in a companion file, or set the reader's `syntax` to "
                    f"{tree.syntax}"
                )

    def validate_tag_origin(self, sentence: Sentence) -> None:
        """Raise an `InputError` if the model would read gold tags along with predicted syntax.

        An archived model is exempt: it may have been trained on gold tags, and its metrics say so.
        """
        if (
            self._options.syntax == "predicted"
            and self._requirements.reads_tags
            and not self._options.is_gold_requested("tags")
            and sentence.get_origin("tags") == "gold"
            and not self._is_loaded_from_archive()
        ):
            raise sentence.build_error(
                "the reader asks for predicted syntax, but these tags are gold, and no parser "
                "gives tags; add a tagger such as 'nltk' to `parsers`, or train with `tags=false`"
            )

    def _is_loaded_from_archive(self) -> bool:
        if not self._serialization_dir:
            return False
        return Path(self._serialization_dir, "weights.th").exists()

    def _get_used_layers(self, parser: Parser) -> set[str]:
        """Return the layers of `parser` that the model reads. Lemmas always count as read."""
        return {"lemmas", *self._requirements.layers}.intersection(parser.layers)

    def _remove_gold_layers(self, sentence: Sentence) -> Sentence:
        """If predicted syntax is requested, remove the possibly gold layers that a parser supplies.

        An undeclared origin counts as gold in a file, but not in a prediction request.
        """
        if self._options.syntax != "predicted" or not self._parsers:
            return sentence
        gold_layers = {layer for layer in WORD_LAYERS if self._options.is_gold_requested(layer)}
        parser_layers: set[str] = set().union(*map(self._get_used_layers, self._parsers))
        removed_origins = ("gold", None) if sentence.source else ("gold",)
        return sentence.replace_layers(
            {
                layer: None
                for layer in parser_layers - gold_layers
                if sentence.get_origin(layer) in removed_origins
            }
        )

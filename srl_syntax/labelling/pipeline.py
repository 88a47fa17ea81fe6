"""The stages of labelling: split text, build instances, predict in batches, and build results."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import cast

from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance
from more_itertools import chunked

from srl_syntax.common.files.sources import read_prefix
from srl_syntax.data import Sentence
from srl_syntax.data.tokenizers.language_detection import validate_english
from srl_syntax.data.tokenizers.markup import hide_markup, restore_markup
from srl_syntax.data.tokenizers.quotations import attach_quotation
from srl_syntax.data.tokenizers.sentences import Located, Refused, split_leniently
from srl_syntax.data.tokenizers.words import tokenize
from srl_syntax.dataset_readers.fields import get_example
from srl_syntax.dataset_readers.samplers import CostBatchSampler
from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.errors import InputError, LanguageError
from srl_syntax.labelling.requests import (
    add_request_location,
    catch_input_error,
    get_document_text,
    parse_request,
)
from srl_syntax.labelling.results import build_error_result, build_result
from srl_syntax.labelling.shapes import LocatedResult, Result
from srl_syntax.models.srl_model import SrlModel
from srl_syntax.modules.nn.hardware import scale_chunk_size

logger = logging.getLogger(__name__)

# The limits of one forward pass on a CPU. `scale_chunk_size` raises them for a GPU.
_MAX_BATCH_SENTENCES = 128
_MAX_BATCH_COST = 2000

# Given an input sentence and its labelled counterpart, returns extra keys for the result.
ResultExtension = Callable[[Sentence, Sentence], dict[str, object]]


class LabellingPipeline:
    """Runs a model over text, requests or instances. Threads may share one.

    `Labeller` is its public facade, and documents the constructor's parameters.

    Attributes:
        model: The model, in evaluation mode and at the requested precision.
        reader: The dataset reader that builds the model's instances.
        language: The ISO 639 code that selects the tokenizer.
        srl_head: The head that predicts frames, or `None` for a tagger or a parser.
        result_extension: If set, adds keys to each result of `predict_instances`.
    """

    def __init__(
        self,
        model: SrlModel,
        reader: SrlReader,
        *,
        precision: str,
        skip_empty: bool,
        frames: str | None,
        tree: bool,
        language: str | None,
        english_only: bool,
    ) -> None:
        reader.validate_parsers(model.vocab)
        if tree and "constituents" not in model.layer_heads:
            raise ConfigurationError("the model has no head that gives constituent trees")
        self.model = model.eval().with_precision(precision)
        self.reader = reader
        self.language = _resolve_language(language, reader.language)
        self.srl_head = head = model.router.get_head(frames)
        self.result_extension: ResultExtension | None = None
        self._skip_empty = skip_empty
        self._detects_language = english_only and not language
        runs_optional_heads = tree or head is None
        self._layer_head_names = [
            layer_head.name
            for layer_head in model.layer_heads.values()
            if runs_optional_heads or not layer_head.on_request
        ]
        self._attaches_quotations = bool(
            reader.language == "en" and head and head.style == "span" and "ARG1" in head.labels
        )
        self._sampler = CostBatchSampler(
            scale_chunk_size(_MAX_BATCH_SENTENCES, model.device),
            scale_chunk_size(_MAX_BATCH_COST, model.device),
            shuffle=False,
        )

    # Splitting

    def validate_language(self, text: str, strict: bool = False) -> None:
        """Raise a `LanguageError` if language detection is on and `text` is not English."""
        if self._detects_language:
            validate_english(text, strict)

    def split_text(self, text: str | Iterable[str], by_line: bool) -> Iterator[Located | Refused]:
        """Split `text`, a string or its parts, into sentences. An invalid one is `Refused`.

        Raises:
            LanguageError: Language detection is on, and the start of `text` is not English.
        """
        parts = iter([text] if isinstance(text, str) else text)
        if not self._detects_language:
            return split_leniently(parts, self.language, by_line)
        prefix = read_prefix(parts)
        self.validate_language(prefix)
        sentences = split_leniently(chain([prefix], parts), self.language, by_line)
        return (_reject_other_language(sentence, len(prefix)) for sentence in sentences)

    # Building instances

    def build_instance(self, request: object) -> Instance:
        """Return the instance for `request`, or raise an `InputError` if it is invalid."""
        (outcome,) = self.build_instances([request])
        if isinstance(outcome, InputError):
            raise add_request_location(outcome, request)
        return outcome

    def build_instances(self, requests: Sequence[object]) -> list[Instance | InputError]:
        """Return the instance or the error of each request. The parsers run once over all."""
        outcomes = [catch_input_error(self._parse_request, request) for request in requests]
        sentences = [outcome for outcome in outcomes if isinstance(outcome, Sentence)]
        annotated_sentences = iter(self.reader.annotate_syntax(sentences))
        return [
            catch_input_error(self.reader.text_to_instance, next(annotated_sentences))
            if isinstance(outcome, Sentence)
            else outcome
            for outcome in outcomes
        ]

    def _parse_request(self, request: object) -> Sentence:
        sentence = parse_request(request, self.language)
        if isinstance(request, dict) and request.get("words") is None:
            self.validate_language(request["sentence"])
        return sentence

    # Batching and predicting

    def label_sentences(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Run the reader's parsers and the model, and return the labelled `sentences`."""
        annotated_sentences = self.reader.annotate_syntax(sentences)
        return self.label_instances(list(map(self.reader.text_to_instance, annotated_sentences)))

    def label_instances(self, instances: Sequence[Instance]) -> list[Sentence]:
        """Return the labelled sentence of each instance. Similar lengths are batched together."""
        sentences = [get_example(instance).sentence for instance in instances]
        srl_head = self.srl_head
        pending_indices = []
        for index, sentence in enumerate(sentences):
            if srl_head and not self._layer_head_names and self.model.has_no_predicate(sentence):
                # There is nothing to predict, so the sentence is not encoded.
                sentences[index] = replace(sentence, style=srl_head.style)
            else:
                self.reader.apply_token_indexers(instances[index])
                pending_indices.append(index)

        head_names = list(self._layer_head_names)
        if srl_head:
            head_names.append(srl_head.name)
        pending_instances = [instances[index] for index in pending_indices]
        for batch_indices in self._sampler.get_batch_indices(pending_instances):
            batch = [pending_instances[index] for index in batch_indices]
            predictions = self.model.label(batch, head_names)
            for index, prediction in zip(batch_indices, predictions, strict=True):
                sentences[pending_indices[index]] = prediction
        return list(map(self._postprocess_sentence, sentences))

    def _postprocess_sentence(self, sentence: Sentence) -> Sentence:
        """Attach a quotation to its speech verb, restore the markup, and apply `skip_empty`."""
        if self._attaches_quotations:
            sentence = attach_quotation(sentence)
        sentence = restore_markup(sentence)
        if self._skip_empty:
            frames = tuple(frame for frame in sentence.frames if frame.arguments)
            sentence = replace(sentence, frames=frames)
        return sentence

    # Building results

    def build_result(self, sentence: Sentence, first_character: int = 0) -> Result:
        """Return the result for a labelled `sentence`, with offsets from `first_character`."""
        lexicon = self.srl_head.lexicon if self.srl_head else None
        with_syntax = bool(self.reader.parsers or self._layer_head_names)
        return build_result(sentence, lexicon, with_syntax, first_character)

    def predict_instances(self, instances: Sequence[Instance]) -> list[Result]:
        """Label `instances`, and return the result of each."""
        results = []
        for instance, labelled in zip(instances, self.label_instances(instances), strict=True):
            result = self.build_result(labelled)
            if self.result_extension is not None:
                extra_keys = self.result_extension(get_example(instance).sentence, labelled)
                result = cast(Result, {**result, **extra_keys})
            results.append(result)
        return results

    def predict_located(
        self, sentences: Sequence[Located | Refused], batch_size: int
    ) -> list[LocatedResult]:
        """Label the output of `split_text`, at most `2 * batch_size` sentences at a time."""
        results = []
        for batch in chunked(sentences, 2 * batch_size):
            accepted = [hide_markup(item.sentence) for item in batch if isinstance(item, Located)]
            labelled = iter(self.label_sentences(accepted))
            for item in batch:
                if isinstance(item, Refused):
                    results.append(build_error_result(item))
                else:
                    results.append(self._build_located_result(next(labelled), item.start))
        return results

    def _build_located_result(self, sentence: Sentence, start: int) -> LocatedResult:
        text = sentence.text or ""
        location = {"sentence": text, "char_start": start, "char_end": start + len(text)}
        return cast(LocatedResult, location | self.build_result(sentence, start))

    def predict_documents(
        self, texts: Iterable[str | InputError | None], by_line: bool, batch_size: int
    ) -> Iterator[list[LocatedResult] | InputError]:
        """Yield the results or the error of each text.

        Texts are buffered until they have `batch_size` sentences, then labelled together.
        """

        def split_document(text: object) -> list[Located | Refused]:
            return list(self.split_text(get_document_text(text), by_line))

        pending_documents = []
        sentence_count = 0
        for text in texts:
            document = catch_input_error(split_document, text)
            pending_documents.append(document)
            # An invalid or empty document counts as one sentence, which bounds the buffer.
            sentence_count += 1 if isinstance(document, InputError) else max(len(document), 1)
            if sentence_count >= batch_size:
                yield from self._predict_split_documents(pending_documents, batch_size)
                pending_documents = []
                sentence_count = 0
        yield from self._predict_split_documents(pending_documents, batch_size)

    def _predict_split_documents(
        self, documents: Sequence[list[Located | Refused] | InputError], batch_size: int
    ) -> Iterator[list[LocatedResult] | InputError]:
        """Label the sentences of all `documents` together, and regroup the results by document."""
        sentences = [
            item for document in documents if isinstance(document, list) for item in document
        ]
        results = iter(self.predict_located(sentences, batch_size))
        for document in documents:
            yield list(islice(results, len(document))) if isinstance(document, list) else document


def _resolve_language(language: str | None, training_language: str) -> str:
    """Return `language` in lower case, or by default `training_language`. Warn if they differ."""
    language = language.lower() if language else training_language
    if language != training_language:
        # Fail now, and not for each text, if the language has no tokenizer.
        tokenize("a", language)
        message = "language is %r, but the model was trained on %r: its labels may be wrong"
        logger.warning(message, language, training_language)
    return language


def _reject_other_language(item: Located | Refused, validated_length: int) -> Located | Refused:
    """Return `item`, or a `Refused` if it is a sentence that is confidently not English.

    A sentence that is the whole validated text, of `validated_length` characters, is accepted.
    """
    if isinstance(item, Refused) or len(text := item.sentence.text or "") == validated_length:
        return item
    try:
        validate_english(text, strict=True)
    except LanguageError as error:
        return Refused(item.start, item.start + len(text), line=None, message=str(error), text=text)
    return item

"""`Labeller`, the public interface for labelling text with a trained model."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from os import PathLike
from typing import Any, overload

from allennlp.data import Instance
from more_itertools import always_iterable

from srl_syntax.data import Sentence
from srl_syntax.data.tokenizers.sentences import Located, Refused, split_text
from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.errors import InputError
from srl_syntax.formats.json.parsing import get_value
from srl_syntax.labelling.events.data_frames import DataFrame, build_event_table, get_text_column
from srl_syntax.labelling.events.rows import EventRow, EventRowBuilder
from srl_syntax.labelling.pipeline import LabellingPipeline
from srl_syntax.labelling.requests import (
    raise_first_error,
    validate_batch,
    validate_documents,
    validate_sentences,
)
from srl_syntax.labelling.shapes import LocatedResult, Request, Result
from srl_syntax.models.srl_model import SrlModel


class Labeller:
    """Labels text, requests or sentences, in batches of similar length. It is thread-safe.

    Args:
        model: The trained model.
        reader: The dataset reader that the model was trained with.
        batch_size: The number of sentences of a stream that are sorted and labelled together.
        precision: The precision of a pretrained encoder's linear layers: `auto`, `fp32`, `bf16` or
            `int8`.
        skip_empty: Whether to omit frames without arguments, such as those of auxiliaries.
        frames: The name of the SRL head that predicts `verbs`, if the model has several. The
            default is the first.
        tree: Whether results include a constituent `tree`. The model needs a constituency head.
        language: The ISO 639 code of the language of all raw text. It selects the tokenizer, and
            turns off language detection. The default is the tokenizer used in training.
        english_only: Whether to reject raw text that is confidently not English, unless `language`
            is set. `load` sets it for the bundled models.
    """

    def __init__(
        self,
        model: SrlModel,
        reader: SrlReader,
        batch_size: int = 1024,
        precision: str = "auto",
        skip_empty: bool = False,
        frames: str | None = None,
        tree: bool = False,
        language: str | None = None,
        english_only: bool = False,
    ) -> None:
        self.pipeline = LabellingPipeline(
            model,
            reader,
            precision=precision,
            skip_empty=skip_empty,
            frames=frames,
            tree=tree,
            language=language,
            english_only=english_only,
        )
        self.model = self.pipeline.model
        self.language = self.pipeline.language
        self.batch_size = batch_size
        if head := self.pipeline.srl_head:
            self.event_rows = EventRowBuilder(head.style, head.labels)
        else:
            self.event_rows = EventRowBuilder("span", ())

    def predict(self, sentence: str) -> Result:
        """Label one sentence of raw text."""
        return self.predict_json({"sentence": sentence})

    def predict_tokenized(self, tokenized_sentence: list[str]) -> Result:
        """Label one tokenized sentence."""
        return self.predict_json({"words": tokenized_sentence})

    def predict_document(self, text: str) -> list[LocatedResult]:
        """Split raw text into sentences, and label each. All offsets index `text`.

        The result of a sentence that cannot be labelled has an `error`, and no words.
        """
        text = get_value({"text": text}, "text", str, required=True)
        return self.predict_located(list(self.split_leniently(text)))

    def predict_documents(
        self, texts: Iterable[str | InputError | None], by_line: bool = False
    ) -> Iterator[list[LocatedResult] | InputError]:
        """Yield the result of `predict_document` for each text, lazily and batched across texts.

        For an invalid text, yield its error instead. `None` and NaN are empty texts.
        With `by_line`, each line is one sentence.
        """
        validate_documents(texts)
        return self.pipeline.predict_documents(texts, by_line, self.batch_size)

    @overload
    def events(self, texts: DataFrame, text_column: str = "text") -> Any: ...

    @overload
    def events(self, texts: str | Iterable[str | None]) -> list[EventRow]: ...

    def events(
        self, texts: str | Iterable[str | None] | DataFrame, text_column: str = "text"
    ) -> list[EventRow] | DataFrame:
        """Return the [events](events.md) of `texts`, as rows for `pandas.DataFrame`.

        `document` is each text's index from 0, or its key in a dict or a pandas Series. A warning
        names each text or sentence that cannot be labelled.

        For a pandas DataFrame with the texts in `text_column`, return a DataFrame of the events,
        each with the other columns of its document's row.
        """
        if isinstance(texts, DataFrame):
            rows = self._extract_events(enumerate(get_text_column(texts, text_column)))
            return build_event_table(texts, text_column, rows, self.event_rows.columns)
        documents: Any = [texts] if isinstance(texts, str) else texts
        if not hasattr(documents, "items"):
            validate_documents(documents)
            return self._extract_events(enumerate(documents))
        if getattr(getattr(documents, "index", None), "has_duplicates", False):
            raise InputError(
                "the index of the Series has duplicates, so `document` would not identify a row; "
                "pass the whole DataFrame, or call reset_index(drop=True) on it first"
            )
        return self._extract_events(documents.items())

    def predict_json(self, inputs: Request) -> Result:
        """Label one request."""
        return self.pipeline.predict_instances([self.pipeline.build_instance(inputs)])[0]

    def predict_batch_json(self, inputs: Sequence[Request]) -> list[Result]:
        """Label several requests. An invalid one raises an `InputError` that names its index."""
        validate_batch(inputs)
        instances = raise_first_error(self.pipeline.build_instances(inputs), inputs)
        return self.pipeline.predict_instances(instances)

    def predict_each(
        self, inputs: Sequence[Request | Sentence | InputError]
    ) -> list[Result | InputError]:
        """Label several requests. For an invalid one, return its error instead of a result."""
        outcomes = self.pipeline.build_instances(inputs)
        instances = [outcome for outcome in outcomes if isinstance(outcome, Instance)]
        results = iter(self.pipeline.predict_instances(instances))
        return [next(results) if isinstance(outcome, Instance) else outcome for outcome in outcomes]

    def label(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return `sentences` with predicted frames. An annotated sentence keeps its predicates."""
        sentences = list(always_iterable(sentences, base_type=(str, bytes, dict)))
        validate_sentences(sentences)
        return self.pipeline.label_sentences(sentences)

    def read(
        self, path: str | PathLike[str], format: str | None = None, **choices: Any
    ) -> Iterator[Sentence]:
        """Read the corpus at `path`, with the layers that the model needs from companion files.

        `format` and `choices`, which are fields of `ReadOptions`, override the training config.
        """
        return self.pipeline.reader.read_sentences(path, format, **choices)

    def split(
        self, parts: Iterable[str], by_line: bool = False, name: object = None
    ) -> Iterator[Located]:
        """Split a text, given as a stream of `parts`, into sentences of the model's language.

        With `by_line`, each line is one sentence. `name` identifies the text in error messages.
        """
        return split_text(parts, self.language, by_line, name)

    def split_leniently(
        self, text: str | Iterable[str], by_line: bool = False
    ) -> Iterator[Located | Refused]:
        """Like `split`, but yield `Refused` for a sentence over a limit or in another language.

        `text` is a string or its parts. If all of it is in another language, this call raises the
        error of `validate_language`.
        """
        return self.pipeline.split_text(text, by_line)

    def validate_language(self, text: str, strict: bool = False) -> None:
        """Raise a `LanguageError` if `english_only` applies and `text` is in another language."""
        self.pipeline.validate_language(text, strict)

    def predict_located(self, sentences: Sequence[Located | Refused]) -> list[LocatedResult]:
        """Label the output of `split` or `split_leniently`. A `Refused` item gets an `error`."""
        return self.pipeline.predict_located(sentences, self.batch_size)

    def to_result(self, sentence: Sentence, first_character: int = 0) -> Result:
        """Convert a `sentence` from `label` to a result, with offsets from `first_character`."""
        return self.pipeline.build_result(sentence, first_character)

    def _extract_events(self, keyed_texts: Iterable[tuple[Any, Any]]) -> list[EventRow]:
        """Return the event rows of each `(key, text)` pair. Warn about what cannot be labelled."""
        keys, texts = tee(keyed_texts)
        outcomes = self.predict_documents(text for _, text in texts)
        rows: list[EventRow] = []
        for (key, _), results in zip(keys, outcomes, strict=True):
            if isinstance(results, InputError):
                warnings.warn(f"document {key!r} has no events: {results}", stacklevel=3)
                continue
            for result in results:
                if "error" in result:
                    message = f"document {key!r} has a skipped sentence {result['error']}"
                    warnings.warn(message, stacklevel=3)
            rows += (
                {"document": key, **row} for row in self.event_rows.build_document_rows(results)
            )
        return rows

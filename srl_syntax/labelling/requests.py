"""Validating requests and parsing them to `Sentence`s. Errors name the item and the key."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeVar

from srl_syntax.data import Sentence
from srl_syntax.data.tokenizers.markup import hide_markup
from srl_syntax.data.tokenizers.words import tokenize
from srl_syntax.errors import InputError
from srl_syntax.formats.json import parsing
from srl_syntax.formats.json.values import parse_json

_REQUEST_EXAMPLES = '{"sentence": "Owls hunt."} or {"words": ["Owls", "hunt", "."]}'
T = TypeVar("T")


class RequestLine(dict[str, Any]):
    """A request parsed from one line of JSON, which keeps its line number for error messages.

    Args:
        text: The line.
        line_number: Its number, from 1, among the non-blank lines of its file.
    """

    def __init__(self, text: str, line_number: int) -> None:
        try:
            item = parse_json(text.removeprefix("\ufeff"))
            if not isinstance(item, dict):
                raise InputError(f"expected {_REQUEST_EXAMPLES}, not {item!r:.60}")
        except InputError as error:
            advice = "for a corpus file, add --use-dataset-reader"
            raise InputError(f"item on line {line_number}: {error} ({advice})") from None
        super().__init__(item)
        self.line_number = line_number


def validate_batch(requests: object) -> None:
    """Raise an `InputError` unless `requests` is a list or a tuple."""
    if not isinstance(requests, list | tuple):
        raise InputError(
            f"a batch must be a list of items like {_REQUEST_EXAMPLES}, not {requests!r:.60}"
        )


def validate_documents(texts: object) -> None:
    """Raise an `InputError` unless iterating over `texts` yields documents."""
    if isinstance(texts, str | bytes):
        raise InputError("predict_documents takes several texts; for one, use predict_document")
    if hasattr(texts, "columns") or hasattr(texts, "column_names"):
        raise InputError(
            'expected texts, got a table; pass one column, as in predict_documents(table["text"]), '
            "or a pandas DataFrame to events(table)"
        )
    if isinstance(texts, Mapping):
        raise InputError("expected texts, got a mapping; use predict_documents(texts.values())")
    if isinstance(texts, PathLike) or not isinstance(texts, Iterable):
        raise InputError(f"expected texts, such as a list of strings, got {texts!r:.60}")


def validate_sentences(sentences: Sequence[object]) -> None:
    """Raise an `InputError` that names the right method, unless all items are `Sentence`s."""
    if not all(isinstance(item, Sentence) for item in sentences):
        raise InputError(
            f"label takes a list of Sentence objects, got {sentences!r:.60}; for raw text, use "
            "predict, predict_document or predict_documents"
        )


def parse_request(request: object, language: str) -> Sentence:
    """Convert `request`, a JSON object or a `Sentence`, to the model's input sentence.

    Raw text is tokenized by the rules of `language`, and its markup is hidden from the model.
    """
    if isinstance(request, Sentence):
        return hide_markup(request)
    if not isinstance(request, dict) or not ("sentence" in request or "words" in request):
        raise InputError(f"expected {_REQUEST_EXAMPLES}, not {request!r:.60}")
    if request.get("words") is None:
        text = parsing.get_value(request, "sentence", str, required=True)
        return hide_markup(parsing.add_input_layers(tokenize(text, language), request))
    sentence = Sentence(parsing.get_list(request, "words", str))
    if isinstance(request.get("sentence"), str):
        sentence = parsing.add_character_offsets(
            sentence, parsing.get_value(request, "sentence", str)
        )
    return parsing.add_input_layers(sentence, request)


def get_document_text(document: object) -> str:
    """Return `document` as a string. `None` and pandas' NaN and `NA` are the empty string."""
    if document is None or (not isinstance(document, str) and str(document) in ("nan", "<NA>")):
        return ""
    return str(parsing.get_value({"text": document}, "text", str))


def catch_input_error(function: Callable[[Any], T], value: Any) -> T | InputError:
    """Return `function(value)`, or the `InputError` that it raises or that `value` already is."""
    try:
        return value if isinstance(value, InputError) else function(value)
    except InputError as error:
        return error


def add_request_location(
    error: InputError, request: object, batch_index: int | None = None
) -> InputError:
    """Prefix `error` with the line number of `request`, or else with `batch_index`, if given."""
    if isinstance(request, RequestLine):
        return InputError(f"item on line {request.line_number}: {error}")
    if batch_index is not None:
        return InputError(f"item {batch_index}: {error}")
    return error


def raise_first_error(outcomes: Sequence[T | InputError], requests: Sequence[object]) -> list[T]:
    """Raise the first error in `outcomes` with its request's location, or return `outcomes`."""
    for index, (outcome, request) in enumerate(zip(outcomes, requests, strict=True)):
        if isinstance(outcome, InputError):
            raise add_request_location(outcome, request, index)
    return [outcome for outcome in outcomes if not isinstance(outcome, InputError)]

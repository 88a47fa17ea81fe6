"""For each POST route: the items that a request body gives, and the response made of them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from more_itertools import intersperse

from srl_syntax.data.description_filter import simplify_role_description, simplify_sense_description
from srl_syntax.data.role_descriptions import get_role_gloss
from srl_syntax.drawing import draw, render_stylesheet
from srl_syntax.errors import InputError
from srl_syntax.formats.documents.writing import render_header, render_rows
from srl_syntax.formats.json.parsing import get_value
from srl_syntax.labelling.events.extraction import Event, extract_events, extract_frames
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.labelling.requests import validate_batch
from srl_syntax.labelling.shapes import LocatedResult


def encode_json(value: Any) -> bytes:
    """Encode `value` as compact JSON in UTF-8."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _encode_contents(value: list[Any] | str) -> bytes:
    """Encode a list without its brackets, or a string without its quotes."""
    return encode_json(value)[1:-1]


def _separate_with_commas(parts: Iterable[bytes]) -> Iterable[bytes]:
    return intersperse(b",", filter(None, parts))


class Job(ABC):
    """The work of one HTTP request. The constructor validates the request's JSON `body`.

    Attributes:
        items: The sentences to label, which may be produced lazily.
    """

    items: Iterable[Any]

    @abstractmethod
    def __init__(self, labeller: Labeller, body: Any) -> None: ...

    @abstractmethod
    def encode_slice(self, outcomes: Sequence[Any]) -> bytes:
        """Encode the result or `InputError` of each of the next items."""

    def build_response(self, parts: Sequence[bytes]) -> list[bytes]:
        """Return the chunks of the response body, given all the encoded slices."""
        return [b"[", *_separate_with_commas(parts), b"]"]


class SentenceJob(Job):
    """Label one sentence."""

    def __init__(self, labeller: Labeller, body: Any) -> None:
        self.items = [body]

    def encode_slice(self, outcomes: Sequence[Any]) -> bytes:
        (outcome,) = outcomes
        if isinstance(outcome, InputError):
            raise outcome
        return encode_json(outcome)

    def build_response(self, parts: Sequence[bytes]) -> list[bytes]:
        return list(parts)


class BatchJob(Job):
    """Label several sentences, in order."""

    def __init__(self, labeller: Labeller, body: Any) -> None:
        validate_batch(body)
        self.items = body
        self._item_indices = count()

    def encode_slice(self, outcomes: Sequence[Any]) -> bytes:
        for outcome, index in zip(outcomes, self._item_indices, strict=False):
            if isinstance(outcome, InputError):
                raise InputError(f"item {index}: {outcome}")
        return _encode_contents(list(outcomes))


class DocumentJob(Job):
    """Split a text into sentences, and label each. A skipped sentence has an `error`."""

    def __init__(self, labeller: Labeller, body: Any) -> None:
        self._text = get_value(body if isinstance(body, dict) else {}, "text", str, required=True)
        self._labeller = labeller
        self._sentence_numbers = count(1)
        self.items = labeller.split_leniently(self._text)

    def encode_slice(self, outcomes: Sequence[LocatedResult]) -> bytes:
        return _encode_contents(list(outcomes))


class EventsJob(DocumentJob):
    """Extract the events of a text, as the rows of a table."""

    def __init__(self, labeller: Labeller, body: Any) -> None:
        super().__init__(labeller, body)
        self._errors: list[str] = []

    def encode_slice(self, outcomes: Sequence[LocatedResult]) -> bytes:
        self._errors += (result["error"] for result in outcomes if "error" in result)
        pairs = zip(outcomes, self._sentence_numbers, strict=False)
        event_rows = self._labeller.event_rows
        return _encode_contents(
            [row for pair in pairs for row in event_rows.build_sentence_rows(*pair)]
        )

    def build_response(self, parts: Sequence[bytes]) -> list[bytes]:
        events = super().build_response(parts)
        return [b'{"events":', *events, b',"errors":', encode_json(self._errors), b"}"]


class DrawingJob(DocumentJob):
    """Label a text, and draw its sentences as a string of HTML."""

    def encode_slice(self, outcomes: Sequence[LocatedResult]) -> bytes:
        return _encode_contents(draw(outcomes, styled=False, language=self._labeller.language))

    def build_response(self, parts: Sequence[bytes]) -> list[bytes]:
        return [b'"', _encode_contents(render_stylesheet()), *parts, b'"']


class PageJob(DocumentJob):
    """Label a text for `page.js`, which reads the slices as a stream of JSON lines."""

    def encode_slice(self, outcomes: Sequence[LocatedResult]) -> bytes:
        pairs = zip(outcomes, self._sentence_numbers, strict=False)
        return b"".join(encode_json(self._describe_sentence(*pair)) + b"\n" for pair in pairs)

    def _describe_sentence(self, result: LocatedResult, sentence_number: int) -> dict[str, Any]:
        event_rows = self._labeller.event_rows
        events = extract_events(result)
        rows = event_rows.build_event_rows(events, sentence_number)
        event_indices = {event.verb["index"] for event in events}
        others = (
            frame for frame in extract_frames(result) if frame.verb["index"] not in event_indices
        )
        header = render_header(event_rows.columns, ",") if sentence_number == 1 else ""
        return {
            "result": result,
            "events": list(map(self._describe_event, events)),
            "others": list(map(self._describe_event, others)),
            "csv": header + render_rows((row.values() for row in rows), ","),
            "progress": result["char_end"] / len(self._text),
        }

    def _describe_event(self, event: Event) -> dict[str, Any]:
        language = self._labeller.language
        roles = [
            {
                "role": participant.role,
                "text": participant.text,
                "gloss": get_role_gloss(participant.role),
                "description": simplify_role_description(participant.meaning, language),
            }
            for participant in event.participants
        ]
        return {
            "predicate": event.predicate,
            "sense": event.verb["sense"],
            "description": simplify_sense_description(event.verb.get("meaning"), language),
            "kind": event.kind,
            "negated": event.negated,
            "roles": roles,
        }

"""Storing frames in a spaCy `Doc`, so that they survive retokenization, copying and serialization.

`doc.spans["srl"]` holds each predicate, labelled `V` with its sense as `id`, followed by its
arguments, labelled with their roles. `kb_id` holds a meaning.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from more_itertools import map_reduce, split_before

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, SpanGroup, Token

PREDICATE_LABEL = "V"
_SPAN_GROUP = "srl"
# `Doc.to_json` omits the `id` of a span, so this group has each predicate labelled with its sense.
_SENSE_GROUP = "srl_senses"
# `Span.as_doc` copies no span group, but can copy token extensions, and shifts their offsets. So
# `user_data` also has each frame, under the key that spaCy gives an extension of its predicate.
_EXTENSION_KEY = "._.", "srl_frames"
# A span in `SpanGroup.to_bytes`: id, kb_id, label, start, end, start_char and end_char.
_SERIALIZED_SPAN = struct.Struct(">QQQllll")


@dataclass(frozen=True)
class SpacyArgument:
    """An argument of a `SpacyFrame`: its role, its span, and the role's description."""

    role: str
    span: "Span"
    meaning: str


@dataclass(frozen=True)
class SpacyFrame:
    """An item of `doc._.frames`: a predicate token, its sense, arguments and sense description."""

    predicate: "Token"
    sense: str
    arguments: list[SpacyArgument]
    meaning: str


class CharacterSpan(NamedTuple):
    """A predicate or an argument by its character offsets, which retokenization does not change."""

    start: int
    end: int
    label: str
    meaning: str
    sense: str = ""


def store_frames(doc: "Doc", spans: Sequence[CharacterSpan]) -> None:
    """Replace the frames of `doc` by `spans`: for each frame its predicate, then its arguments."""
    frames = list(split_before(spans, lambda span: span.label == PREDICATE_LABEL))
    senses = [CharacterSpan(first.start, first.end, first.sense, "") for first, *_ in frames]
    for name, members in ((_SPAN_GROUP, spans), (_SENSE_GROUP, senses)):
        aligned = [_align_span(span, doc) for span in members]
        doc.spans[name] = _get_aligned_group_class()(doc, name=name, spans=aligned)
    _write_extensions(doc, frames)


def get_frames(doc: "Doc") -> list[SpacyFrame]:
    """Return the frames of `doc`, on its current tokens. This is the getter of `doc._.frames`."""
    if _SPAN_GROUP not in doc.spans:
        if _SENSE_GROUP in doc.spans or not (copied_spans := list(_read_extensions(doc))):
            return []
        store_frames(doc, copied_spans)
    elif not isinstance(doc.spans[_SPAN_GROUP], _get_aligned_group_class()):
        store_frames(doc, list(_read_deserialized_spans(doc)))
    frames = []
    for predicate, *spans in split_before(
        doc.spans[_SPAN_GROUP], lambda s: s.label_ == PREDICATE_LABEL
    ):
        arguments = [SpacyArgument(span.label_, span, span.kb_id_) for span in spans]
        frames.append(SpacyFrame(predicate[0], predicate.id_, arguments, predicate.kb_id_))
    return frames


def _align_span(span: CharacterSpan, doc: "Doc") -> "Span":
    """Return `span` widened to the tokens of `doc`."""
    start, end, label, meaning, sense = span
    aligned = doc.char_span(start, end, label, meaning, alignment_mode="expand", span_id=sense)
    assert aligned is not None
    return aligned


def _read_group(group: "SpanGroup") -> Iterator[CharacterSpan]:
    """Yield the spans of `group` from its bytes, as indexing it may fail after a merge."""
    import srsly  # type: ignore[import-untyped]
    from spacy.tokens import SpanGroup

    strings = group.doc.vocab.strings
    for packed in srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"]:
        sense, meaning, label, _, _, start, end = _SERIALIZED_SPAN.unpack(packed)
        yield CharacterSpan(start, end, strings[label], strings[meaning], strings[sense])


@cache
def _get_aligned_group_class() -> Any:
    """Define the class on first use, as importing this module must not import spaCy."""
    from spacy.tokens import SpanGroup

    class AlignedSpanGroup(SpanGroup):
        """Aligns each span when it is read. `Doc.retokenize` does not update a `SpanGroup`."""

        def __getitem__(self, index: int) -> "Span":
            try:
                span = super().__getitem__(index)
            except IndexError:
                # A merge may have left the span's token indices past the end of the document.
                for span_index, stale_span in enumerate(list(_read_group(self))):
                    self[span_index] = _align_span(stale_span, self.doc)
                span = super().__getitem__(index)
            labels = span.label_, span.kb_id_, span.id_
            return _align_span(CharacterSpan(span.start_char, span.end_char, *labels), self.doc)

        def __iter__(self) -> Iterator["Span"]:
            return (self[index] for index in range(len(self)))

        def to_bytes(self) -> bytes:
            return self.copy().to_bytes()

    return AlignedSpanGroup


def _read_deserialized_spans(doc: "Doc") -> Iterator[CharacterSpan]:
    """Yield the spans of `doc`, with the senses that `Doc.from_json` has lost."""
    sense_spans = _read_group(doc.spans[_SENSE_GROUP]) if _SENSE_GROUP in doc.spans else ()
    senses = map_reduce(sense_spans, lambda span: span.start, lambda span: span.label)
    for span in _read_group(doc.spans[_SPAN_GROUP]):
        if span.label == PREDICATE_LABEL and not span.sense and senses.get(span.start):
            yield span._replace(sense=senses[span.start].pop(0))
        else:
            yield span


def _find_extension_keys(doc: "Doc") -> list[Any]:
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == _EXTENSION_KEY]


def _write_extensions(doc: "Doc", frames: Sequence[Sequence[CharacterSpan]]) -> None:
    """Store each frame as its predicate's text, and its spans relative to that."""
    for key in _find_extension_keys(doc):
        del doc.user_data[key]
    text = doc.text
    for frame in frames:
        offset = frame[0].start
        spans = [(start - offset, end - offset, *labels) for start, end, *labels in frame]
        values = doc.user_data.setdefault((*_EXTENSION_KEY, offset, None), [])
        values.append((text[offset : frame[0].end], spans))


def _read_extensions(doc: "Doc") -> Iterator[CharacterSpan]:
    """Yield the spans that lie in `doc`. `Span.as_doc` copies those outside its span as well."""
    text = doc.text
    for key in sorted(_find_extension_keys(doc)):
        offset = key[2]
        for predicate_text, spans in doc.user_data[key]:
            if offset < 0 or not text.startswith(predicate_text, offset):
                continue
            for start, end, *labels in spans:
                if offset + start >= 0 and offset + end <= len(text):
                    yield CharacterSpan(offset + start, offset + end, *labels)

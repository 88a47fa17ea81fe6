"""FrameNet XML: full-text documents, and the exemplar sentences of a lexical unit."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.data import Argument, Frame, Sentence, Source
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import Block, is_number, none_if_blank
from srl_syntax.formats.xml_elements import read_elements

ROOT_TAGS = ("fullTextAnnotation", "lexUnit")
# The XML prolog (declarations, comments, a DOCTYPE), then the start tag of one of `ROOT_TAGS`.
_DOCUMENT_START = re.compile(
    r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\]\s*)?>)*+"
    rf"<(\w+:)?({'|'.join(ROOT_TAGS)})\b",
    re.DOTALL,
)
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")

Offsets = Sequence[tuple[int, int]]


class _FrameNetRecord(NamedTuple):
    """The document's header, the sentence's XML, and the frame read from each annotation set."""

    header: str
    xml: str
    frames: Sequence[Frame | None]


def _find_labels(parent: Element, *layer_names: str) -> Iterator[tuple[Element, Element]]:
    """Yield `(layer, label)` for each label under `parent` in a layer named in `layer_names`."""
    for layer in parent.iter("layer"):
        if layer.get("name") in layer_names:
            yield from ((layer, label) for label in layer.iter("label"))


def _get_character_range(label: Element) -> tuple[int, int] | None:
    """Return the half-open character range of `label`, or `None` for a null instantiation."""
    start, end = label.get("start"), label.get("end")
    if start is None and end is None:
        return None
    if not (is_number(start or "") and is_number(end or "")):
        raise InputError(f"the label {label.get('name')} has offsets {start!r} and {end!r}")
    return int(start or 0), int(end or 0) + 1


def _get_text(sentence: Element) -> str:
    """Return the text of `sentence`, in the Unicode normal form that its offsets refer to.

    An editor may have decomposed the accents after the offsets were computed.
    """
    text = sentence.findtext("text") or ""
    if (composed := unicodedata.normalize("NFC", text)) == text:
        return text
    spans = filter(
        None, (_get_character_range(label) for _, label in _find_labels(sentence, "PENN", "BNC"))
    )
    return composed if max((end for _, end in spans), default=0) == len(composed.rstrip()) else text


def _tokenize(text: str, sentence: Element) -> tuple[Offsets, tuple[str, ...]]:
    """Return the offsets and the POS tags of the tokens of `text`.

    The tokens are the labels of the POS layer of `sentence`. Any other text is split at whitespace.
    """
    labels = (label for _, label in _find_labels(sentence, "PENN", "BNC"))
    tagged = sorted(
        (span, label.get("name", "_")) for label in labels if (span := _get_character_range(label))
    )
    tokens: list[tuple[tuple[int, int], str]] = []
    covered_end = 0
    for (start, end), tag in [*tagged, ((len(text), len(text)), "")]:
        if start >= covered_end and end <= len(text):
            gap = re.compile(r"\S+").finditer(text, covered_end, start)
            tokens += ((match.span(), "_") for match in gap)
            if text[start:end].strip():
                tokens.append(((start, end), tag))
            covered_end = max(start, end)
    return [span for span, _ in tokens], tuple(tag for _, tag in tokens)


def _read_frame(
    annotation: Element, offsets: Offsets, warning_counts: WarningCounts
) -> Frame | None:
    """Return the frame of the `annotationSet` element `annotation`, or `None` without a target.

    Args:
        offsets: The character range of each word of the sentence.
    """
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]

    def convert_label(role: str, label: Element) -> Iterator[Argument]:
        """Yield the span of words that `label` covers, if there is one."""
        characters = _get_character_range(label)
        if characters is None:
            warning_counts["null instantiations, which are not spans"] += 1
            return
        start_index = bisect_right(ends, characters[0])
        end_index = bisect_left(starts, characters[1])
        if start_index >= end_index:
            warning_counts["labels skipped, as they cover no word"] += 1
            return
        if starts[start_index] < characters[0] or ends[end_index - 1] > characters[1]:
            warning_counts["labels widened to whole words"] += 1
        yield Argument(role, start_index, end_index)

    target_spans = (
        span
        for _, label in _find_labels(annotation, "Target")
        for span in convert_label("C-V", label)
    )
    target = sorted(set(target_spans), key=lambda span: (span.start, span.end))
    if not target:
        warning_counts["annotation sets skipped, as they have no target"] += 1
        return None
    arguments: list[Argument] = []
    for layer, label in _find_labels(annotation, "FE"):
        if layer.get("rank", "1") == "1" or label.get("start") is None:
            arguments += convert_label(label.get("name", ""), label)
        else:
            warning_counts["frame elements of rank 2 or more, which are not read"] += 1
    return Frame(
        index=target[0].start,
        sense=annotation.get("frameName") or None,
        arguments=tuple(arguments),
        marks=(replace(target[0], role="V"), *target[1:]),
        annotated=annotation.get("status") != "UNANN",
    )


def _build_annotation_set(frame: Frame, offsets: Offsets, original: Element | None) -> Element:
    """Return the `annotationSet` of `frame`, with the IDs of the `original` that it replaces."""
    attributes = {"status": "AUTO" if frame.annotated else "UNANN", "frameName": frame.sense or ""}
    if original is not None:
        is_same_frame = original.get("frameName") == frame.sense
        copied_keys = ("ID", "frameID", "luID", "luName") if is_same_frame else ("ID",)
        attributes |= {key: value for key, value in original.attrib.items() if key in copied_keys}
    annotation = Element("annotationSet", attributes)
    # The predicate of a frame is the first word of its target.
    target = [mark for mark in frame.marks if mark.start >= frame.index]
    if not target or target[0].start != frame.index:
        target.insert(0, Argument("V", frame.index, frame.index + 1))
    for name, spans in (("Target", target), ("FE", frame.arguments)):
        layer = SubElement(annotation, "layer", rank="1", name=name)
        for span in spans:
            characters = offsets[span.start][0], offsets[span.end - 1][1]
            _add_label(layer, span.role if name == "FE" else name, characters)
    ElementTree.indent(annotation, space="    ", level=2)
    annotation.tail = "\n        "
    return annotation


def _add_label(layer: Element, name: str, characters: tuple[int, int]) -> None:
    SubElement(layer, "label", start=str(characters[0]), end=str(characters[1] - 1), name=name)


def _build_sentence_element(sentence: Sentence, sentence_id: int) -> Element:
    """Return a `sentence` element with the text and the POS layer of `sentence`, but no frame."""
    text, offsets = sentence.get_text_and_offsets()
    if _INVALID_XML_CHARACTER.search(text) or not all(word.strip() for word in sentence.words):
        raise InputError("a blank word or a control character")
    element = Element("sentence", ID=str(sentence_id))
    SubElement(element, "text").text = text
    tokens = SubElement(element, "annotationSet", status="UNANN")
    layer = SubElement(tokens, "layer", rank="1", name="PENN")
    for characters, tag in zip(offsets, sentence.tags or ["_"] * len(sentence), strict=True):
        _add_label(layer, tag, characters)
    ElementTree.indent(element, space="    ", level=1)
    return element


def _update_annotation_sets(
    element: Element, old_frames: Sequence[Frame | None], frames: Sequence[Frame], offsets: Offsets
) -> list[Frame]:
    """Replace or remove the annotation sets of `element` whose frame has changed.

    Args:
        element: A `sentence` element, which is modified in place.
        old_frames: The frame that was read from each of its annotation sets, if any.
        frames: The frames to write.
        offsets: The character range of each word.

    Returns:
        Those of `frames` that have no annotation set in `element`.
    """
    remaining = list(frames)
    for original, old_frame in zip(element.findall("annotationSet"), old_frames, strict=True):
        if old_frame is None:
            continue
        frame = next((frame for frame in remaining if frame.index == old_frame.index), None)
        if frame is None:
            element.remove(original)
            continue
        remaining.remove(frame)
        if frame != old_frame or frame.score is not None:
            element[list(element).index(original)] = _build_annotation_set(frame, offsets, original)
    return remaining


class FrameNetWriter(Writer):
    """Writes one full-text document. An unchanged frame keeps its original XML."""

    supported_layers = ("tags",)
    supports_empty_sentences = True

    def __init__(self, name: str, layout: str | None = None) -> None:
        super().__init__(name, layout)
        self._sentence_count = 0

    def _render(self, sentence: Sentence) -> str:
        self._sentence_count += 1
        record = self._get_source_record(sentence)
        _, offsets = sentence.get_text_and_offsets()
        if record is None:
            element = _build_sentence_element(sentence, self._sentence_count)
            new_frames = list(sentence.frames)
        else:
            element = ElementTree.fromstring(record.xml)
            new_frames = _update_annotation_sets(element, record.frames, sentence.frames, offsets)
        element.extend(_build_annotation_set(frame, offsets, None) for frame in new_frames)
        document_start = ""
        if self._sentence_count == 1:
            document_start = (
                '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
                '<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">\n'
                + (record.header if record else "")
            )
        return document_start + _serialize_element(element)

    def finish(self) -> str:
        return "</fullTextAnnotation>\n" if self._sentence_count else ""


def _serialize_element(element: Element) -> str:
    # An unescaped carriage return would be read back as a line feed.
    return "    " + ElementTree.tostring(element, "unicode").replace("\r", "&#13;") + "\n"


class FrameNet(Format):
    """FrameNet's XML: a full-text document, or the exemplar sentences of a lexical unit."""

    name = "framenet"
    writer_class = FrameNetWriter
    suffixes = (".xml",)

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        text = "\n".join(line for block in sample for _, line in block)
        return 2.0 if _DOCUMENT_START.match(text) else 0.0

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        elements = read_elements(path, ("header", "sentence"))
        line_number, root = next(elements)
        if root.tag not in ROOT_TAGS:
            raise FileError(
                path, line_number, f"XML with the root <{root.tag}>; <{ROOT_TAGS[0]}> is needed"
            )
        header = ""
        for line_number, element in elements:
            if element.tag == "header":
                header = _serialize_element(element) if root.tag == ROOT_TAGS[0] else ""
                continue
            try:
                sentence = self._read_sentence(
                    element, root, header, Source(self.name, str(path), line_number), warning_counts
                )
            except InputError as error:
                raise FileError(path, line_number, error) from None
            yield sentence

    def _read_sentence(
        self,
        element: Element,
        root: Element,
        header: str,
        source: Source,
        warning_counts: WarningCounts,
    ) -> Sentence:
        """Parse the `sentence` element `element`, of the document with `root` and `header`."""
        text = _get_text(element)
        offsets, tags = _tokenize(text, element)
        frames = []
        for annotation in element.findall("annotationSet"):
            # An exemplar takes its frame from the lexical unit.
            if root.get("frame") and any(_find_labels(annotation, "Target")):
                annotation.set("frameName", annotation.get("frameName") or root.attrib["frame"])
            has_frame = "frameName" in annotation.attrib
            frames.append(_read_frame(annotation, offsets, warning_counts) if has_frame else None)
        return Sentence(
            words=tuple(text[start:end] for start, end in offsets),
            frames=tuple(filter(None, frames)),
            tags=none_if_blank(tags),
            # FrameNet's tags come from a tagger.
            origins={"tags": "predicted"},
            style="framenet",
            document=Path(strip_compression_suffix(Path(source.path))).stem,
            text=text,
            offsets=tuple(offsets),
            source=replace(
                source, record=_FrameNetRecord(header, _serialize_element(element), frames)
            ),
        )

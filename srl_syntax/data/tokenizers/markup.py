"""Hiding markup from the model: heading, list and footnote markers, and tags inside words."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from srl_syntax.data import Argument, Constituent, ConstituentTree, DependencyTree, Sentence
from srl_syntax.data.normalization import INVISIBLE
from srl_syntax.data.token_deletion import delete_words
from srl_syntax.data.tokenizers.inline_markup import MARKUP_CHARACTER
from srl_syntax.data.tokenizers.plain_text import Range, join_plain_words

HEADING = r"#{1,6}"
BULLET = r"[-*+>•◦▪‣⁃·●○■□–—]|\[[ xX]\]"
LIST_NUMBER = (
    r"\d{1,3}(?:\.\d{1,2}){0,3}[.)]|\d\d?(?:\.\d\d?){2,3}|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)|[a-h]\."
)
FOOTNOTE = (
    r"\[(?:\^?\d{1,3}(?:[,;–-] ?\d{1,3}){0,20}|[a-z]|(?:note|nb) \d+|(?:[a-z]+ ){1,2}needed|edit)\]"
    r"|[⁰¹²³⁴-⁹†‡]{1,3}"
)
_LEADING_MARKERS = re.compile(rf"\s*(?:(?:{HEADING}|{BULLET}|{LIST_NUMBER})\s+){{1,4}}(?=\S)")
_INLINE_MARKER = re.compile(
    rf"(?P<note>{FOOTNOTE})"
    # A footnote number without superscript formatting
    r"|(?<=[a-z]{2}[.,])\d\d?(?!\S)|(?<=[a-z)]\. )\d\d?$"
    # A heading's closing marks or underline
    r"|(?<=\s)#{2,6}$|(?<=\n)(?:={3,}|-{3,}|>)(?!\S)"
)
# After these words, a citation is a noun phrase and is kept: `as in [4]`.
_CITATION_CONTEXT = re.compile(r"(?:^|\b(?:in|see|of|by|from|to|with|and|In|See))\s+$|^$")


def _find_markers(text: str) -> Iterator[Range]:
    """Yield the character ranges of the heading, list and footnote markers in `text`."""
    if leading := _LEADING_MARKERS.match(text):
        yield leading.span()
    for match in _INLINE_MARKER.finditer(text):
        start = match.start()
        if not (match["note"] and _CITATION_CONTEXT.search(text[max(start - 8, 0) : start])):
            yield match.span()


def hide_markup(sentence: Sentence) -> Sentence:
    """Return the model input for a raw-text `sentence`. `restore_markup` is the inverse.

    Markers are removed, markup inside words is stripped, and implied commas are inserted with empty
    character ranges. A sentence that already has tags, lemmas or trees is unchanged. If a predicate
    is on a marker, all markers are kept.
    """
    text, offsets = sentence.text, sentence.offsets
    layers = sentence.tags, sentence.lemmas, sentence.dependencies, sentence.constituents
    if text is None or offsets is None or any(layers):
        return sentence
    words = sentence.words
    ranges = list(offsets)
    if MARKUP_CHARACTER.search(text):
        text, ranges = join_plain_words(text, offsets)
        words = tuple(text[start:end] for start, end in ranges)
    hidden_indices = {index for index, word in enumerate(words) if not INVISIBLE.sub("", word)}
    for start, end in _find_markers(text):
        word_indices = range(bisect_left(ranges, (start, start)), bisect_left(ranges, (end, end)))
        if word_indices and ranges[word_indices[-1]][1] <= end:
            hidden_indices.update(word_indices)
    if len(hidden_indices) == len(words) or any(
        frame.index in hidden_indices for frame in sentence.frames
    ):
        hidden_indices.clear()
    commas = () if sentence.frames else sentence.implied_commas
    if not (hidden_indices or commas) and words == sentence.words:
        return sentence
    tokens: list[tuple[str, Range]] = []
    for index, (word, (start, end)) in enumerate(zip(words, offsets, strict=True)):
        if index in commas and tokens:
            tokens.append((",", (start, start)))
        if index not in hidden_indices:
            tokens.append((word, (start, end)))
    words, model_offsets = zip(*tokens, strict=True)
    frames = tuple(
        replace(frame, index=model_offsets.index(offsets[frame.index]), marks=())
        for frame in sentence.frames
    )
    return replace(
        sentence, words=words, offsets=model_offsets, frames=frames, sentence_with_markup=sentence
    )


def restore_markup(labelled: Sentence) -> Sentence:
    """Project the annotations of `labelled` onto the sentence that `hide_markup` was given."""
    original = labelled.sentence_with_markup
    if original is None:
        return labelled
    offsets = labelled.offsets or ()
    # For each word that is not an implied comma, its index in `original`.
    original_indices = [
        bisect_left(original.offsets or (), (start, end)) for start, end in offsets if start < end
    ]
    if comma_indices := {index for index, (start, end) in enumerate(offsets) if start == end}:
        labelled = replace(delete_words(labelled, comma_indices), text=labelled.text)

    def reindex_spans(spans: Sequence[Argument]) -> tuple[Argument, ...]:
        return tuple(
            replace(
                span,
                start=original_indices[span.start],
                end=original_indices[span.end - 1] + 1,
                head=None if span.head is None else original_indices[span.head],
            )
            for span in spans
        )

    frames = tuple(
        replace(
            frame,
            index=original_indices[frame.index],
            arguments=reindex_spans(frame.arguments),
            marks=reindex_spans(frame.marks),
        )
        for frame in labelled.frames
    )
    return replace(
        labelled,
        words=original.words,
        offsets=original.offsets,
        frames=frames,
        sentence_with_markup=None,
        **_expand_layers(labelled, original, original_indices),
    )


def _expand_layers(
    labelled: Sentence, original: Sentence, original_indices: Sequence[int]
) -> dict[str, Any]:
    """Return the tags, lemmas and trees of `labelled`, extended to all the words of `original`.

    A marker gets the tag `SYM`, itself as its lemma, and a `punct` arc from the root word.
    """
    length = len(original)

    def scatter_values(values: Sequence[Any], defaults: Sequence[Any]) -> tuple[Any, ...]:
        values_by_index = dict(zip(original_indices, values, strict=True))
        return tuple(values_by_index.get(index, default) for index, default in enumerate(defaults))

    layers: dict[str, Any] = {}
    if labelled.tags:
        layers["tags"] = scatter_values(labelled.tags, ["SYM"] * length)
    if labelled.lemmas:
        layers["lemmas"] = scatter_values(labelled.lemmas, original.words)
    if dependencies := labelled.dependencies:
        heads = [original_indices[head - 1] + 1 if head else 0 for head in dependencies.heads]
        root_id = original_indices[heads.index(0)] + 1
        layers["dependencies"] = DependencyTree(
            scatter_values(heads, [root_id] * length),
            scatter_values(dependencies.relations, ["punct"] * length),
            dependencies.syntax,
        )
    if constituents := labelled.constituents:
        top, *descendants = constituents.constituents
        phrases = [Constituent(top.label, 0, length)]
        for label, start, end in descendants:
            phrases.append(
                Constituent(label, original_indices[start], original_indices[end - 1] + 1)
            )
        layers["constituents"] = ConstituentTree(tuple(phrases), constituents.syntax)
    return layers

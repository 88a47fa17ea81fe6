"""Converting between span-based and dependency-based SRL (Li et al., 2021, section 5.5)."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from srl_syntax.data import Argument, Frame, Sentence


def to_style(sentence: Sentence, style: Literal["span", "dependency"]) -> Sentence:
    """Return `sentence` with its arguments converted to `style`, using its dependency tree.

    An argument is a head word in `dependency` style, and the span that it heads in `span` style.

    Raises:
        InputError: If `sentence` has FrameNet annotation, or has frames but no dependency tree.
    """
    if sentence.style == style:
        return sentence
    if sentence.style == "framenet":
        raise sentence.build_error("FrameNet frame elements cannot be converted to another style")
    if sentence.dependencies is None and sentence.frames:
        raise sentence.build_error(
            "changing the style needs a dependency tree; give a companion file"
        )
    convert: Callable[[Frame, Sentence], Frame] = (
        _convert_to_spans if style == "span" else _convert_to_heads
    )
    frames = tuple(convert(frame, sentence) for frame in sentence.frames)
    return replace(sentence, frames=frames, style=style)


def _get_parent_indices(sentence: Sentence) -> list[int]:
    """Return the 0-based index of each word's syntactic head, with -1 for the root."""
    assert sentence.dependencies is not None
    return [head - 1 for head in sentence.dependencies.heads]


def _convert_to_heads(frame: Frame, sentence: Sentence) -> Frame:
    """Replace each span by its annotated head, or by its words whose parent is outside it."""
    parents = _get_parent_indices(sentence)

    def find_heads(spans: Iterable[Argument]) -> Iterator[Argument]:
        for span in spans:
            if span.head is None:
                indices = range(span.start, span.end)
                head_indices = [word for word in indices if parents[word] not in indices]
            else:
                head_indices = [span.head]
            for word in head_indices:
                yield Argument(span.role, word, word + 1, score=span.score)

    return replace(
        frame, arguments=tuple(find_heads(frame.arguments)), marks=tuple(find_heads(frame.marks))
    )


def _convert_to_spans(frame: Frame, sentence: Sentence) -> Frame:
    """Expand each head word to its contiguous descendants, without punctuation at the edges.

    The subtrees of other arguments are excluded, as is the branch that leads to the predicate.
    """
    parents = _get_parent_indices(sentence)
    anchors = {frame.index, *(span.start for span in frame.spans)}
    word = frame.index
    while word >= 0:
        anchors.add(word)
        word = parents[word]
    nearest_anchors = _find_nearest_anchors(anchors, parents)

    def expand_argument(argument: Argument) -> Argument:
        head = start = last = argument.start
        # A predicate that is its own argument stays a single word.
        while head != frame.index and start > 0 and nearest_anchors[start - 1] == head:
            start -= 1
        while (
            head != frame.index
            and last + 1 < len(nearest_anchors)
            and nearest_anchors[last + 1] == head
        ):
            last += 1
        while start < head and _is_separator(sentence.words[start]):
            start += 1
        while last > head and _is_separator(sentence.words[last]):
            last -= 1
        return replace(argument, start=start, end=last + 1, head=head)

    return replace(frame, arguments=tuple(map(expand_argument, frame.arguments)))


def _find_nearest_anchors(anchors: set[int], parents: Sequence[int]) -> list[int]:
    """Return each word's nearest ancestor in `anchors`, counting the word itself, or -1."""
    nearest_anchors = {-1: -1} | {word: word for word in anchors}
    for word in range(len(parents)):
        path = []
        while word not in nearest_anchors:
            path.append(word)
            word = parents[word]
        nearest_anchors |= dict.fromkeys(path, nearest_anchors[word])
    return [nearest_anchors[word] for word in range(len(parents))]


def _is_separator(word: str) -> bool:
    """Return whether `word` is punctuation between phrases, unlike brackets, quotes and `%`."""
    return all(c in ".,;:!?…" or unicodedata.category(c) == "Pd" for c in word)

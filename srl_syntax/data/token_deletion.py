"""Deleting words from an annotated sentence."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from srl_syntax.data.constituent_tree import Constituent, ConstituentTree
from srl_syntax.data.dependency_tree import DependencyTree
from srl_syntax.data.frame import Argument
from srl_syntax.data.sentence import Sentence

T = TypeVar("T")


def delete_words(sentence: Sentence, removed_indices: Collection[int]) -> Sentence:
    """Return a copy of `sentence` without the words at `removed_indices`.

    Arguments and constituents shrink, and are dropped if they become empty. The frame of a deleted
    predicate is dropped. The dependents of a deleted word are attached to its head.
    """
    keep_mask = [index not in removed_indices for index in range(len(sentence))]
    # The new index of each word, followed by the new length.
    new_indices = list(accumulate(keep_mask, initial=0))
    has_words = any(keep_mask)

    def filter_values(values: Sequence[T]) -> tuple[T, ...]:
        return tuple(value for index, value in enumerate(values) if keep_mask[index])

    def reindex_spans(spans: Iterable[Argument]) -> tuple[Argument, ...]:
        return tuple(
            replace(span, start=new_indices[span.start], end=new_indices[span.end], head=None)
            for span in spans
            if new_indices[span.start] < new_indices[span.end]
        )

    frames = tuple(
        replace(
            frame,
            index=new_indices[frame.index],
            arguments=reindex_spans(frame.arguments),
            marks=reindex_spans(frame.marks),
        )
        for frame in sentence.frames
        if keep_mask[frame.index]
    )
    dependencies = None
    if sentence.dependencies and has_words:
        heads = list(sentence.dependencies.heads)
        for index in removed_indices:
            heads = [heads[index] if head == index + 1 else head for head in heads]
        dependencies = DependencyTree(
            tuple(new_indices[head] for head in filter_values(heads)),
            filter_values(sentence.dependencies.relations),
            sentence.dependencies.syntax,
        )
    constituents = None
    if sentence.constituents and has_words:
        phrases = tuple(
            Constituent(label, new_indices[start], new_indices[end])
            for label, start, end in sentence.constituents.constituents
            if new_indices[start] < new_indices[end]
        )
        constituents = ConstituentTree(phrases, sentence.constituents.syntax)
    return replace(
        sentence,
        words=filter_values(sentence.words),
        frames=frames,
        lemmas=sentence.lemmas and filter_values(sentence.lemmas),
        tags=sentence.tags and filter_values(sentence.tags),
        dependencies=dependencies,
        constituents=constituents,
        text=None,
        offsets=None,
    )

"""Conversion between spans and BIO tags."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from srl_syntax.data.frame import Argument, Frame, intern_argument, sort_spans
from srl_syntax.errors import InputError, WordError


def remove_overlaps(*groups: Iterable[Argument]) -> list[Argument]:
    """Greedily select non-overlapping spans from `groups`.

    An earlier group has priority over a later one. Within a group, the order of priority is the
    earliest start, the greatest length, then the input order, so the outermost nested span is kept.
    """
    selected: list[Argument] = []
    covered_indices: set[int] = set()
    for group in groups:
        for span in sort_spans(group):
            word_indices = range(span.start, span.end)
            if covered_indices.isdisjoint(word_indices):
                selected.append(span)
                covered_indices.update(word_indices)
    return selected


def encode_spans(spans: Iterable[Argument], length: int) -> list[str]:
    """Return the BIO tags of a sentence of `length` words. The `spans` must not overlap."""
    tags = ["O"] * length
    for span in spans:
        tags[span.start : span.end] = [f"I-{span.role}"] * (span.end - span.start)
        tags[span.start] = f"B-{span.role}"
    return tags


def encode_frame(frame: Frame, length: int) -> list[str]:
    """Return `length` BIO tags for the arguments and marks of `frame`.

    Raises:
        InputError: If two arguments overlap. The message completes "FORMAT cannot hold ...".
    """
    if len(remove_overlaps(frame.arguments)) < len(frame.arguments):
        raise InputError("arguments that overlap")
    return encode_spans(remove_overlaps(frame.arguments, frame.marks), length)


def is_tag(tag: str) -> bool:
    """Return whether `tag` is a well-formed BIO or BIOES tag."""
    return tag == "O" or (len(tag) > 2 and tag[:2] in ("B-", "I-", "E-", "S-"))


def decode_tags(tags: Sequence[str]) -> list[Argument]:
    """Return the spans of BIO or BIOES `tags`. An `I-X` that continues no span starts one."""
    spans: list[Argument] = []
    run_end = 0
    for tag, run in groupby(tags):
        run_start = run_end
        run_end += len(list(run))
        if tag == "O":
            continue
        if not is_tag(tag):
            raise WordError(run_start, f"{tag!r:.60} is not a BIO tag, such as O, B-ARG0 or I-ARG0")
        role = tag[2:]
        is_continuation = (
            tag[0] in "IE" and run_start > 0 and tags[run_start - 1] in (f"B-{role}", f"I-{role}")
        )
        span_start = spans.pop().start if is_continuation else run_start
        if tag[0] == "I":
            spans.append(intern_argument(role, span_start, run_end))
        else:
            # In a run of B, E or S tags, each tag after the first is a span of one word.
            spans.append(intern_argument(role, span_start, run_start + 1))
            for index in range(run_start + 1, run_end):
                spans.append(intern_argument(role, index, index + 1))
    return spans

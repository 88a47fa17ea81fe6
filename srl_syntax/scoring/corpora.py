"""Scoring a stream of predicted sentences against a stream of gold sentences."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from more_itertools import spy

from srl_syntax.data import Sentence
from srl_syntax.errors import InputError
from srl_syntax.scoring.counts import ScorerCounts
from srl_syntax.scoring.matching import align_by_words
from srl_syntax.scoring.scorers import Scorer, create_scorer


def _format_location(sentence: Sentence) -> str:
    return f" at {sentence.source.path}:{sentence.source.line}" if sentence.source else ""


def _may_omit_sentences(sentence: Sentence) -> bool:
    """Whether `sentence` is from a format whose files omit some sentences."""
    return sentence.source is not None and sentence.source.may_omit_sentences


def align_sentences(
    gold: Iterable[Sentence], system: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    """Yield `(gold, predicted)` pairs in order. Either side may lack unannotated or empty ones.

    If the format of either side omits sentences, they are aligned by their words instead.
    """
    gold_sample, gold_sentences = spy(gold)
    system_sample, system_sentences = spy(system)
    gold_may_omit = any(map(_may_omit_sentences, gold_sample))
    system_may_omit = any(map(_may_omit_sentences, system_sample))
    if gold_may_omit or system_may_omit:
        return align_by_words(gold_sentences, system_sentences, gold_may_omit, system_may_omit)
    return _align_in_order(gold_sentences, system_sentences)


def _align_in_order(
    gold: Iterator[Sentence], system: Iterator[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    expected, predicted = next(gold, None), next(system, None)
    aligned_count = 0
    while expected is not None or predicted is not None:
        if (
            expected is not None
            and predicted is not None
            and not predicted.describe_difference(expected)
        ):
            yield expected, predicted
            expected, predicted = next(gold, None), next(system, None)
            aligned_count += 1
        elif expected is not None and not (expected.annotated and expected.words):
            expected = next(gold, None)
        elif predicted is not None and not (predicted.annotated and predicted.words):
            predicted = next(system, None)
        elif predicted is None:
            assert expected is not None
            raise expected.build_error(
                f"the system ends before this sentence, after {aligned_count}"
            )
        elif expected is None:
            raise predicted.build_error(
                f"the gold ends before this sentence, after {aligned_count}"
            )
        else:
            message = (
                f"sentence {aligned_count + 1} differs from the gold{_format_location(expected)}"
            )
            raise predicted.build_error(f"{message}: {predicted.describe_difference(expected)}")


def score_corpora(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    frames: Path | None = None,
    ignore_false_predicates: bool = False,
) -> ScorerCounts:
    """Score `system` against `gold`, with the official scorer of the gold's format.

    `create_scorer` describes `frames` and `ignore_false_predicates`.
    """
    scorer: Scorer | None = None
    has_roles = False
    for expected, predicted in align_sentences(gold, system):
        if expected.annotated:
            has_roles |= predicted.annotated
            _validate_styles(expected, predicted)
            scorer = scorer or create_scorer(expected, frames, ignore_false_predicates)
            scorer.add(expected, predicted)
    if scorer is None:
        raise InputError("the gold has no annotated sentence")
    if not has_roles:
        raise InputError("the system has no annotated sentence: it is without semantic roles")
    return scorer.total_counts


def _validate_styles(gold: Sentence, system: Sentence) -> None:
    """Raise an `InputError` if one sentence has span arguments and the other has head words."""
    if gold.style != "dependency" and system.style == "dependency" and system.annotated:
        raise system.build_error(
            "the system marks head words, but the gold marks spans; "
            "if the gold has heads too, score with --style dependency"
        )
    arguments = (argument for frame in system.frames for argument in frame.arguments)
    if gold.style == "dependency" and any(
        a.head is None and a.end - a.start > 1 for a in arguments
    ):
        raise system.build_error("the system marks spans, but the gold marks head words")

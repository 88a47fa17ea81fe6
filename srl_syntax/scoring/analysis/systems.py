"""Scoring a system's output against the gold, sentence by sentence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from srl_syntax.data import Sentence
from srl_syntax.scoring import Counts, ScorerCounts, create_scorer
from srl_syntax.scoring.corpora import align_sentences
from srl_syntax.scoring.scorers import ScoredArgument
from srl_syntax.syntax.conversion import to_style


@dataclass(frozen=True)
class ScoredSystem:
    """A system's output and its scores. Each list has one item per scored gold sentence.

    Attributes:
        name: The system's name in reports.
        sentences: The predicted sentences, before any conversion of style.
        scored_arguments: The gold and predicted arguments, as the official scorer counts them.
        total_counts: The official scorer's counts over all sentences.
    """

    name: str
    sentences: list[Sentence]
    scored_arguments: list[list[ScoredArgument]]
    total_counts: ScorerCounts

    def count_by_document(self, gold: Sequence[Sentence]) -> dict[str, list[float]]:
        """Return `[correct, predicted, gold]` for each unit of `assign_resampling_units`."""
        _, names = assign_resampling_units(gold)
        totals = defaultdict[str, Counts](Counts)
        for name, arguments in zip(names, self.scored_arguments, strict=True):
            totals[name] += sum((argument.counts for argument in arguments), Counts())
        return {name: [c.correct, c.predicted, c.gold] for name, c in totals.items()}


def assign_resampling_units(gold: Sequence[Sentence]) -> tuple[str, list[str]]:
    """Return `document` or `sentence`, and the name of the unit that each sentence belongs to.

    The unit is the sentence unless the gold has several document names.
    """
    names = [sentence.document or "" for sentence in gold]
    if len(set(names)) > 1:
        return "document", names
    return "sentence", [str(sentence_id) for sentence_id in range(1, len(gold) + 1)]


def convert_style(sentence: Sentence, gold: Sentence, style: Any) -> Sentence:
    """Convert `sentence` to `style` with the tree of `gold`, so systems differ in roles only."""
    if "framenet" in (style, sentence.style) or style == sentence.style:
        return sentence
    return to_style(replace(sentence, dependencies=gold.dependencies), style)


def is_scored(gold: Sentence) -> bool:
    """Whether the sentence `gold` is annotated and not empty."""
    return gold.annotated and bool(gold.words)


def score_system(
    name: str, gold: Sequence[Sentence], system: Iterable[Sentence], frames: Path | None = None
) -> ScoredSystem:
    """Score the sentences `system` against `gold`, after converting them to the gold's style.

    Args:
        name: The system's name in reports.
        frames: The directory of FrameNet's frame files, as in `create_scorer`.
    """
    # All systems are scored on the same sentences, so those that the gold lacks are dropped.
    scored_count = sum(map(is_scored, gold))
    pairs = [pair for pair in align_sentences(gold, system) if is_scored(pair[0])][:scored_count]
    scorer = create_scorer(pairs[0][0], frames)
    scored_arguments = [
        scorer.add(expected, convert_style(predicted, expected, expected.style))
        for expected, predicted in pairs
    ]
    sentences = [predicted for _, predicted in pairs]
    return ScoredSystem(name, sentences, scored_arguments, scorer.total_counts)

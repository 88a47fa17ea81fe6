"""The official scorers. `docs/scoring.md` describes their rules."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import ClassVar, NamedTuple

from srl_syntax.data import Frame, Sentence
from srl_syntax.data.roles import normalize_role
from srl_syntax.formats.frame_files import CoreElements, find_framenet_frames
from srl_syntax.scoring.continuation_spans import JoinedArgument, join_spans
from srl_syntax.scoring.counts import Counts, ScorerCounts

logger = logging.getLogger(__name__)

Ranges = tuple[tuple[int, int], ...]


class ComparableArgument(NamedTuple):
    """The unit that a scorer counts as one argument.

    Attributes:
        extent: A predicted argument is correct if a gold one has the same `role` and `extent`.
        weight: What the argument adds to each count.
        segments: The word ranges of its parts. It may be empty for a contiguous argument.
    """

    role: str
    start: int
    end: int
    extent: Hashable
    weight: float = 1
    segments: Ranges = ()


class ScoredArgument(NamedTuple):
    """A gold or predicted argument, with its contribution to the counts.

    Attributes:
        predicate: The word index of its predicate.
        counts: `gold` is set for a gold argument; `predicted` and `correct` for a predicted one.
        segments: As in `ComparableArgument`.
    """

    predicate: int
    role: str
    start: int
    end: int
    counts: Counts
    segments: Ranges = ()

    @property
    def key(self) -> tuple[int, str, int, int]:
        """The fields that identify the argument in its sentence, on either side."""
        return self.predicate, self.role, self.start, self.end

    @property
    def ranges(self) -> Ranges:
        """The half-open word range of each segment of the argument."""
        return self.segments or ((self.start, self.end),)


class Scorer(ABC):
    """Accumulates `total_counts` over pairs of sentences. Predicates are aligned by word index.

    Attributes:
        name: The name of the official scorer that a subclass implements.
        includes_senses: Whether the official score counts senses together with arguments.
    """

    name: str
    includes_senses: ClassVar[bool] = True

    def __init__(self) -> None:
        self._counts = ScorerCounts(self.name, self.includes_senses)
        # Each side's spelling of a role, such as `A0`, by its normalized name.
        self._gold_spellings: dict[str, str] = {}
        self._system_spellings: dict[str, str] = {}

    @abstractmethod
    def _get_arguments(self, frame: Frame) -> list[ComparableArgument]:
        """Return the arguments of `frame` as this scorer compares them."""

    def _get_gold_arguments(self, frame: Frame) -> list[ComparableArgument]:
        return self._get_arguments(frame)

    def _get_sense_key(self, sense: str) -> Hashable:
        """Return the part of `sense` that is compared."""
        return sense

    def _is_scored(self, frame: Frame) -> bool:
        return True

    @property
    def total_counts(self) -> ScorerCounts:
        """A copy of the counts so far, with the roles spelled as in the gold."""
        total = ScorerCounts.merge([self._counts])
        spellings = self._system_spellings | self._gold_spellings
        counts_by_role = {spellings[role]: counts for role, counts in total.roles.items()}
        total.roles = defaultdict(Counts, counts_by_role)
        return total

    def add(self, gold: Sentence, system: Sentence) -> list[ScoredArgument]:
        """Add the counts of `system` against `gold`, and return the arguments of both.

        An unannotated `gold` sentence is ignored.
        """
        if not gold.annotated:
            return []
        self._counts.sentence_count += 1
        arguments: list[ScoredArgument] = []
        for gold_frame, system_frame in self._align_frames(gold, system):
            self._count_predicate(gold_frame, system_frame)
            arguments += self._score_arguments(gold_frame, system_frame)
        for argument in arguments:
            role_counts = self._counts.roles[argument.role]
            role_counts.correct += argument.counts.correct
            role_counts.predicted += argument.counts.predicted
            role_counts.gold += argument.counts.gold
        return arguments

    def _align_frames(
        self, gold: Sentence, system: Sentence
    ) -> Iterator[tuple[Frame | None, Frame | None]]:
        """Yield the gold and the system frame of each predicate; `None` where a side lacks it."""
        by_word: defaultdict[int, tuple[list[Frame], list[Frame]]] = defaultdict(lambda: ([], []))
        for side, sentence in enumerate((gold, system)):
            for frame in filter(self._is_scored, sentence.frames):
                by_word[frame.index][side].append(frame)
        for gold_frames, system_frames in by_word.values():
            # FrameNet may annotate one word twice. Equal senses pair first, then the rest in order.
            if len(gold_frames) + len(system_frames) > 2:
                for frame in list(gold_frames):
                    if candidates := [f for f in system_frames if f.sense == frame.sense]:
                        match = frame if frame in candidates else candidates[0]
                        gold_frames.remove(frame)
                        yield frame, system_frames.pop(system_frames.index(match))
            yield from zip_longest(gold_frames, system_frames)

    def _count_predicate(self, gold: Frame | None, system: Frame | None) -> None:
        """Update the counts of predicates, senses and rolesets for one aligned pair."""
        predicates, senses = self._counts.predicates, self._counts.senses
        gold_sense = gold.sense if gold else None
        if gold:
            predicates.gold += 1
        if gold_sense:
            senses.gold += 1
        if system is None:
            return
        predicates.predicted += 1
        if gold:
            predicates.correct += 1
        # A missing predicted sense is an error, unless the gold predicate has no sense either.
        if gold_sense or gold is None:
            senses.predicted += 1
        if not gold_sense:
            return
        if system.sense and self._get_sense_key(gold_sense) == self._get_sense_key(system.sense):
            senses.correct += 1
        self._counts.rolesets += Counts(1 if gold_sense == system.sense else 0, 1, 1)

    def _score_arguments(
        self, gold: Frame | None, system: Frame | None
    ) -> Iterator[ScoredArgument]:
        """Yield the arguments of `gold`, then those of `system`, each with its counts."""
        unmatched_counts: dict[tuple[str, Hashable], int] = defaultdict(int)
        if gold:
            for argument in self._get_gold_arguments(gold):
                role = normalize_role(argument.role)
                self._gold_spellings[role] = argument.role
                unmatched_counts[role, argument.extent] += 1
                counts = Counts(gold=argument.weight)
                yield ScoredArgument(
                    gold.index, role, argument.start, argument.end, counts, argument.segments
                )
        if system:
            for argument in self._get_arguments(system):
                role = normalize_role(argument.role)
                self._system_spellings[role] = argument.role
                if gold is None:
                    self._counts.false_argument_count += 1
                counts = Counts(predicted=argument.weight)
                if unmatched_counts[role, argument.extent] > 0:
                    unmatched_counts[role, argument.extent] -= 1
                    counts.correct = argument.weight
                yield ScoredArgument(
                    system.index, role, argument.start, argument.end, counts, argument.segments
                )


class SrlEval(Scorer):
    """srl-eval.pl of CoNLL-2005, except that the arguments of a false predicate count as errors.

    Args:
        ignore_false_predicates: Ignore the arguments of false predicates, as the script does.
    """

    name = "srl-eval.pl"
    includes_senses = False

    def __init__(self, ignore_false_predicates: bool = False) -> None:
        super().__init__()
        self._ignore_false_predicates = ignore_false_predicates

    def _score_arguments(
        self, gold: Frame | None, system: Frame | None
    ) -> Iterator[ScoredArgument]:
        if gold or not self._ignore_false_predicates:
            yield from super()._score_arguments(gold, system)

    def _get_arguments(self, frame: Frame) -> list[ComparableArgument]:
        return self._convert_arguments(join_spans(frame), is_gold=False)

    def _get_gold_arguments(self, frame: Frame) -> list[ComparableArgument]:
        # The script indexes gold arguments by their first and last word, so one can shadow another.
        by_range = {(argument.start, argument.end): argument for argument in join_spans(frame)}
        return self._convert_arguments(by_range.values(), is_gold=True)

    @staticmethod
    def _convert_arguments(
        arguments: Iterable[JoinedArgument], is_gold: bool
    ) -> list[ComparableArgument]:
        return [
            ComparableArgument(a.role, a.start, a.end, a.get_extent(is_gold), 1, a.segments)
            for a in arguments
            if a.role != "V"
        ]


class HeadScorer(Scorer):
    """The labelled semantic F1 of eval09.pl, but comparing rolesets in full.

    Used for Universal Propositions, where the sense number alone does not identify a roleset.
    """

    name = "eval09.pl with whole rolesets"

    def _get_arguments(self, frame: Frame) -> list[ComparableArgument]:
        # Predicted spans are compared by their head words, where the system gives them.
        extents = (
            (a.role, (a.start, a.end) if a.head is None else (a.head, a.head + 1))
            for a in frame.arguments
        )
        return [
            ComparableArgument(role, *extent, extent) for role, extent in dict.fromkeys(extents)
        ]


class Eval09(HeadScorer):
    """eval09.pl, version 0.4."""

    name = "eval09.pl"

    def _get_sense_key(self, sense: str) -> Hashable:
        parts = sense.split(".")
        sense_number = parts[1] if len(parts) == 2 and all(parts) else sense
        is_numeric = sense_number.isascii() and sense_number.isdigit()
        return sense_number.lstrip("0") if is_numeric else sense_number


class Eval08(HeadScorer):
    """eval08.pl, version 1.8, which excludes support verbs (`SU`)."""

    name = "eval08.pl"

    def _get_sense_key(self, sense: str) -> Hashable:
        return sense.split(".")[1] if "." in sense else sense

    def _is_scored(self, frame: Frame) -> bool:
        return self._get_sense_key(frame.sense or "") != "SU"

    def _get_arguments(self, frame: Frame) -> list[ComparableArgument]:
        return [argument for argument in super()._get_arguments(frame) if argument.role != "SU"]


class FrameNetScorer(Scorer):
    """The SemEval-2007 scorer with exact matches: a core element has weight 1, any other 0.5.

    Args:
        core_elements: The frame files. If `None`, every weight is 1, and `name` states that.
    """

    def __init__(self, core_elements: CoreElements | None) -> None:
        self.name = "SemEval-2007" if core_elements else "SemEval-2007 without weights"
        super().__init__()
        self._core_elements = core_elements

    def _get_arguments(self, frame: Frame) -> list[ComparableArgument]:
        indices_by_role: defaultdict[str, set[int]] = defaultdict(set)
        for span in frame.arguments:
            indices_by_role[span.role].update(range(span.start, span.end))
        core_roles = (
            self._core_elements.get_names(frame.sense) if self._core_elements else indices_by_role
        )
        # The extent includes the frame, so an element of an incorrect frame is incorrect.
        return [
            ComparableArgument(
                role,
                min(extent),
                max(extent) + 1,
                (frame.sense, frozenset(extent)),
                1 if role in core_roles else 0.5,
                tuple((a.start, a.end) for a in frame.arguments if a.role == role),
            )
            for role, extent in indices_by_role.items()
        ]


def create_scorer(
    gold: Sentence, frames: Path | None = None, ignore_false_predicates: bool = False
) -> Scorer:
    """Return the official scorer for the corpus that the sentence `gold` comes from.

    Args:
        gold: Its style and its source format select the scorer.
        frames: The directory of FrameNet's frame files. By default it is searched for near the
            gold file.
        ignore_false_predicates: For spans, ignore the arguments of predicates that the gold lacks.
    """
    if gold.style == "span":
        return SrlEval(ignore_false_predicates)
    if gold.style == "dependency":
        scorers_by_format = {"conll2008": Eval08, "conll2009": Eval09}
        return scorers_by_format.get(gold.source.format if gold.source else "", HeadScorer)()
    frames = frames or (find_framenet_frames(Path(gold.source.path)) if gold.source else None)
    if frames is None:
        logger.warning(
            "No FrameNet frame files were given (--frames) or found in a directory `frame` near "
            "the data. Every element has weight 1, so the score is not comparable with published "
            "ones."
        )
        return FrameNetScorer(None)
    core_elements = CoreElements(frames)
    if gold.frames and not any(frame.sense in core_elements for frame in gold.frames):
        raise gold.build_error(f"{frames} has no file for the frame {gold.frames[0].sense}")
    return FrameNetScorer(core_elements)

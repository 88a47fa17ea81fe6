"""Scoring the roles that a model finds in untokenized text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from benchmarks.splitting import locate_words, read_passages
from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.data.tokenizers.plain_text import Range
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.labelling.results import locate_result_words
from srl_syntax.labelling.shapes import LocatedResult
from srl_syntax.scoring import Counts, score_corpora


class AlignedSentence(NamedTuple):
    """A gold sentence, with the range of each word in a text, and the results for that text."""

    gold: Sentence
    ranges: list[Range]
    results: list[LocatedResult]


def label_text(
    predictor: Labeller, gold: Sequence[Sentence], path: str
) -> Iterator[AlignedSentence]:
    """Label each document of the CoNLL-U file `path` as raw text, and align `gold` with it."""
    pending = list(gold[::-1])
    for _, document in read_passages(path, by_paragraph=False):
        text, sentences = locate_words(document)
        results = predictor.predict_document(text)
        for (_, words), ranges in zip(document, sentences, strict=True):
            if pending and not pending[-1].describe_difference(Sentence(tuple(words))):
                yield AlignedSentence(pending.pop(), ranges, results)
    if pending:
        raise pending[-1].build_error(f"{path} lacks this sentence")


def score_by_characters(aligned: Sequence[AlignedSentence]) -> Counts:
    """Return the official argument counts. An argument off the gold tokens is a false positive."""
    system, misaligned_count = [], 0
    for gold, ranges, results in aligned:
        start_indices = {start: index for index, (start, _) in enumerate(ranges)}
        end_indices = {end: index + 1 for index, (_, end) in enumerate(ranges)}
        frames = []
        for result in results:
            offsets = locate_result_words(result)
            for verb in result["verbs"]:
                if not ranges[0][0] <= (start := offsets[verb["index"]][0]) < ranges[-1][1]:
                    continue
                arguments = tuple(
                    Argument(a["role"], start_indices[a["char_start"]], end_indices[a["char_end"]])
                    for a in verb["arguments"]
                    if start in start_indices
                    and a["char_start"] in start_indices
                    and a["char_end"] in end_indices
                )
                misaligned_count += len(verb["arguments"]) - len(arguments)
                if arguments:
                    frames.append(Frame(start_indices[start], verb["sense"], arguments))
        system.append(replace(gold, frames=tuple(frames)))
    return score_corpora([p.gold for p in aligned], system).arguments + Counts(
        predicted=misaligned_count
    )

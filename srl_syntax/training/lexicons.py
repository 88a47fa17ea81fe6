"""Build an SRL head's lexicon from its training data and the frame files near that data."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from srl_syntax.data import Frame, Style
from srl_syntax.dataset_readers.fields import SentenceExample
from srl_syntax.formats.frame_files import (
    find_frame_directory,
    find_framenet_frames,
    find_propbank_frames,
    read_entries,
)
from srl_syntax.lexicon import Lexicon, normalize_lemma
from srl_syntax.lexicon.building import add_entries, add_predicate, create_lexicon, update_naming
from srl_syntax.syntax.lemmas import LazyLemmas

logger = logging.getLogger(__name__)


def _iterate_predicates(
    examples: Sequence[SentenceExample],
) -> Iterator[tuple[SentenceExample, Frame, list[str]]]:
    """Yield the example, the frame and the distinct lemmas of each predicate that has a sense.

    The lemmatizer's lemma is included with the corpus's, so that the model also finds the sense
    in text that has no lemmas.
    """
    for example in examples:
        predicted_lemmas = LazyLemmas(example.gold.words, example.language)
        for frame in example.gold.frames:
            if frame.sense:
                lemmas = (example.lemmas[frame.index], predicted_lemmas[frame.index])
                yield example, frame, list(dict.fromkeys(lemmas))


def _find_frame_directories(
    examples: Sequence[SentenceExample], style: Style, frame_files: Path | None
) -> list[Path]:
    """Return the directories of frame files, in corpus order.

    `frame_files`, if given, replaces the directory of the first corpus.
    """
    directories: list[Path | None] = []
    if frame_files:
        directories.append(find_frame_directory(frame_files))
        examples = [example for example in examples if example.corpus != examples[0].corpus]
    data_paths = dict.fromkeys(
        example.gold.source.path for example in examples if example.gold.source
    )
    # One search for each data directory is enough.
    path_by_directory = {Path(path).parent: Path(path) for path in data_paths}
    find_frames = find_framenet_frames if style == "framenet" else find_propbank_frames
    directories.extend(find_frames(path) for path in path_by_directory.values())
    return list(dict.fromkeys(directory for directory in directories if directory))


def build_lexicon(
    examples: Sequence[SentenceExample],
    style: Style,
    frame_files: Path | None,
    source_lexicon: Lexicon | None,
) -> Lexicon:
    """Build the lexicon of one SRL head.

    If a sense is defined twice, the source model's or the earlier corpus's definition is kept.

    Args:
        examples: The head's training examples.
        style: Their annotation style.
        frame_files: The frame files of the first corpus. With `None` they are searched for.
        source_lexicon: The source model's lexicon, which is extended in place, or `None`.
    """
    predicates = list(_iterate_predicates(examples))
    lemma_sense_pairs = [
        (lemma, str(frame.sense))
        for _, frame, lemmas in predicates
        for lemma in dict.fromkeys(map(normalize_lemma, lemmas))
    ]
    if source_lexicon is None:
        lexicon = create_lexicon(lemma_sense_pairs, style)
    else:
        lexicon = source_lexicon
        update_naming(lexicon, lemma_sense_pairs)
    lexicon.language = examples[0].language
    for directory in _find_frame_directories(examples, style, frame_files):
        logger.info("Frame files for the lexicon: %s", directory)
        add_entries(lexicon, read_entries(directory))
    skipped_count = 0
    for example, frame, lemmas in predicates:
        is_added = [add_predicate(lexicon, example.gold.words, frame, lemma) for lemma in lemmas]
        if not all(is_added):
            skipped_count += 1
    if skipped_count:
        logger.warning(
            "predicates with no sense supervision, because the sense's particle is absent: %s",
            f"{skipped_count:,}",
        )
    return lexicon

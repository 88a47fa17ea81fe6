"""Reading a corpus: a file or a directory in any format, with its companion files."""

import logging
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.common.files.search import find_file
from srl_syntax.data import Sentence, bio
from srl_syntax.errors import FileError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts
from srl_syntax.formats.companions import (
    Companion,
    TreeLayer,
    expand_pattern,
    find_companion,
    is_pattern,
)
from srl_syntax.formats.conll.releases import find_auto_counterpart
from srl_syntax.formats.detection import UnknownFormatError, detect_format, get_format
from srl_syntax.formats.directories import list_corpus_files
from srl_syntax.formats.predicates import has_null_sense, remove_null_sense
from srl_syntax.formats.sniffing import read_sample

logger = logging.getLogger(__name__)

_TREE_LAYERS: tuple[TreeLayer, ...] = ("dependencies", "constituents")


def read_corpus(
    path: str | PathLike[str],
    format: str | None = None,
    options: ReadOptions | None = None,
    needs: Collection[str] = (),
) -> Iterator[Sentence]:
    """Stream the sentences of a file, or of all the corpus files under a directory.

    Args:
        path: The file or directory.
        format: The name of the format. By default it is detected.
        options: Which layers, columns and companion files to read.
        needs: The required layers: any of `words`, `tags`, `lemmas`, `dependencies` and
            `constituents`. Those that a file lacks are read from a companion file with a default
            name in the same directory, if there is one.
    """
    path = Path(path)
    warning_counts = WarningCounts()
    sentence_count = predicate_count = unannotated_count = 0
    # Each sentence is yielded one iteration late, so that the last can be marked as such.
    previous = None
    for sentence in _read_sentences(path, format, options or ReadOptions(), needs, warning_counts):
        sentence_count += 1
        predicate_count += len(sentence.frames)
        if not sentence.annotated:
            unannotated_count += 1
        if previous is not None:
            yield previous
        previous = sentence
    if previous is None or previous.source is None:
        raise FileError(path, None, "no sentences; a corpus of at least one is needed")
    logger.info(
        "%s: %s, %d sentences, %d predicates",
        path,
        previous.source.format,
        sentence_count,
        predicate_count,
    )
    if unannotated_count < sentence_count:
        description = "unannotated sentences, which are neither trained on nor scored"
        warning_counts[description] = unannotated_count
    warning_counts.log(path)
    yield replace(previous, source=replace(previous.source, is_last=True))


def _read_sentences(
    path: Path,
    format_name: str | None,
    options: ReadOptions,
    needs: Collection[str],
    warning_counts: WarningCounts,
) -> Iterator[Sentence]:
    """Yield the sentences of each corpus file at `path`, merged with their companions."""
    files = list_corpus_files(path)
    # A companion whose path has no placeholder covers the whole corpus.
    companion_syntax = options.declared_syntax or options.syntax
    corpus_companions = {
        layer: Companion(Path(companion_path), layer, companion_syntax, options)
        for layer in _TREE_LAYERS
        if (companion_path := getattr(options, layer)) and not is_pattern(companion_path)
    }
    first_format: Format | None = None
    for file in files:
        format = _resolve_format(file, format_name, options)
        first_format = first_format or format
        if format is not first_format:
            message = f"is {format.name}, but {files[0]} is {first_format.name}"
            raise FileError(file, None, f"{message}; all files of a directory must have one format")
        sentences = format.read(file, options, warning_counts)
        first_sentence = next(sentences, None)
        if first_sentence is None:
            continue
        file_companions = [
            companion
            for layer in _TREE_LAYERS
            if layer not in corpus_companions
            and (companion := _open_file_companion(file, first_sentence, layer, options, needs))
        ]
        for sentence in chain([first_sentence], sentences):
            if any(map(has_null_sense, sentence.frames)):
                sentence = replace(sentence, frames=tuple(map(remove_null_sense, sentence.frames)))
            for companion in (*corpus_companions.values(), *file_companions):
                sentence = companion.attach(sentence)
            yield sentence
        for companion in file_companions:
            companion.finish()
    for companion in corpus_companions.values():
        companion.finish()


def _resolve_format(file: Path, format_name: str | None, options: ReadOptions) -> Format:
    """Return the format of `file`. With named columns, an undetected file is BIO or CoNLL-2005."""
    if options.columns and format_name is None:
        with suppress(UnknownFormatError):
            return detect_format(file)
        cells = (cell for block in read_sample(file) for _, line in block for cell in line.split())
        has_bio_tags = any(cell != "O" and bio.is_tag(cell) for cell in cells)
        format_name = "bio" if has_bio_tags else "conll2005"
    if options.columns and format_name in ("bio", "conll2005"):
        return get_format(format_name)
    return detect_format(file, format_name)


def _open_file_companion(
    file: Path,
    first_sentence: Sentence,
    layer: TreeLayer,
    options: ReadOptions,
    needs: Collection[str],
) -> Companion | None:
    """Return the companion that supplies `layer` for `file`, if any.

    It is the file that the pattern in `options` names. Without a pattern, it is a file with a
    default name, provided that it can supply one of `needs` that `first_sentence` lacks.
    """
    if pattern := getattr(options, layer):
        expected_path = file.parent / expand_pattern(file, pattern)
        if expected_path == file.with_name(strip_compression_suffix(file)):
            return None
        companion_path = find_file(expected_path)
        if companion_path is None:
            raise FileError(file, None, f"its companion file {expected_path} is missing")
        return Companion(companion_path, layer, options.declared_syntax or options.syntax, options)

    # OntoNotes stores predicted trees in an `auto_conll` file, whose roles are not the gold ones.
    needs_predicted_trees = options.syntax != "gold" and {"constituents", "tags"} & set(needs)
    if layer == "constituents" and needs_predicted_trees:
        auto_path = find_auto_counterpart(file)
        if auto_path:
            return Companion(auto_path, layer, "predicted", options)

    missing_layers = {name for name in needs if not getattr(first_sentence, name)}
    if "words" in needs and not first_sentence.has_words:
        missing_layers.add("words")
    available_layers = {layer} if layer == "constituents" else {"words", "tags", "lemmas", layer}
    supplied_layers = sorted(missing_layers & available_layers)
    companion_path = find_companion(file, layer) if supplied_layers else None
    if companion_path is None:
        return None
    logger.info("%s: taking %s from %s", file, " and ".join(supplied_layers), companion_path)
    # `options.syntax` applies only to files that the user named. Stand-off roles annotate a
    # Universal Dependencies treebank, whose trees are gold.
    return Companion(
        companion_path, layer, "gold" if "-ud-" in companion_path.name else None, options
    )

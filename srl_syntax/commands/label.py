"""Label text, a collection of documents or a corpus with a trained model."""

import argparse
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from more_itertools import chunked

from srl_syntax.commands import label_inputs
from srl_syntax.commands.label_documents import label_documents
from srl_syntax.commands.label_outputs import (
    TEXT_OUTPUT_SUFFIXES,
    format_for_terminal,
    write_sentences,
)
from srl_syntax.commands.label_text import label_text
from srl_syntax.commands.model_options import add_model_options, load_model
from srl_syntax.commands.read_options import add_read_options, get_read_options
from srl_syntax.common.archival.bundled_models import BUNDLED_MODELS, resolve_archive_name
from srl_syntax.common.files.file_types import validate_output_format
from srl_syntax.common.files.overwrite_check import register_input, register_inputs
from srl_syntax.common.files.writing import check_output
from srl_syntax.data import Sentence
from srl_syntax.data.tokenizers.language_detection import get_classifier
from srl_syntax.errors import InputError
from srl_syntax.formats.documents.collections import Collection
from srl_syntax.formats.writing import CorpusRewriter, validate_corpus_output

if TYPE_CHECKING:
    from srl_syntax.labelling.labeller import Labeller


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax label` to `parser`."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument(
        "--input",
        metavar="FILE",
        help="text, CSV, TSV, JSON, a directory of these, or a corpus of any format",
    )
    parser.add_argument("--text-column", metavar="NAME", help="of a table or JSON")
    parser.add_argument(
        "--output",
        metavar="FILE",
        help="events for .csv or .tsv, JSON Lines for .jsonl; a corpus keeps its format; "
        "- is standard output",
    )
    parser.add_argument("--raw", action="store_true", help="read text, whatever it looks like")
    parser.add_argument("--lines", action="store_true", help="take each line as one sentence")
    parser.add_argument(
        "--given-predicates", action="store_true", help="keep the predicates of a corpus"
    )
    add_model_options(parser)
    add_read_options(parser)


def run(options: argparse.Namespace) -> None:
    """Detect the type of the input, label it, and write the results."""
    path = None if options.input in (None, "-") else Path(options.input)
    if path is not None:
        register_inputs(path)
    register_input(resolve_archive_name(options.model))
    check_output(options.output or "-")
    if path is not None and label_inputs.is_corpus(path, options):
        write_sentences(_label_corpus(load_model(options), path, options), options.output)
        return
    if label_inputs.has_corpus_options(options):
        raise InputError(
            "--given-predicates needs a corpus file as --input, as do the options for reading one"
        )
    validate_output_format(options.output or "-", TEXT_OUTPUT_SUFFIXES)
    with label_inputs.open_documents(path, options) as documents:
        if options.text is None and options.model in BUNDLED_MODELS and not options.language:
            # Most of this is decompression, which runs beside the import of torch.
            threading.Thread(target=get_classifier, daemon=True).start()
        labeller = load_model(options)
        if isinstance(documents, Collection):
            label_documents(labeller, documents, options)
        else:
            label_text(labeller, documents, options)


def _label_corpus(labeller: "Labeller", path: Path, options: argparse.Namespace) -> Iterator[str]:
    """Yield each labelled sentence: in the corpus's format, or for a terminal without `output`."""

    def read_sentences() -> Iterator[Sentence]:
        with label_inputs.add_raw_advice(path):
            yield from labeller.read(path, options.format, **get_read_options(options))

    rewriter = CorpusRewriter()
    for batch in chunked(read_sentences(), labeller.batch_size):
        if options.output and (source := batch[0].source):
            validate_corpus_output(options.output, source.format)
        if options.given_predicates:
            inputs = batch
        else:
            inputs = [replace(sentence, frames=(), annotated=False) for sentence in batch]
        labelled = labeller.label(inputs)
        if options.output:
            yield from map(rewriter.render, batch, labelled)
        else:
            for result in map(labeller.to_result, labelled):
                yield format_for_terminal(result, labeller.language)

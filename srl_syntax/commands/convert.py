"""Write a corpus in another format."""

import argparse
from collections.abc import Iterator
from itertools import chain

from srl_syntax.commands.read_options import add_read_options, get_read_options
from srl_syntax.data import Sentence
from srl_syntax.formats import FORMATS, ReadOptions, read_corpus, write_corpus
from srl_syntax.formats.conllu.records import get_record
from srl_syntax.formats.conllu.universal_propositions import UniversalPropositions
from srl_syntax.syntax.conversion import to_style


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax convert` to `parser`."""
    parser.add_argument("input", metavar="IN", help="a file or a directory")
    parser.add_argument("output", metavar="OUT", help="a file (.gz and .xz compress), or -")
    formats = sorted(FORMATS)
    parser.add_argument(
        "--to", required=True, choices=formats, metavar="FORMAT", help=", ".join(formats)
    )
    parser.add_argument(
        "--layout",
        choices=[layout for format in FORMATS.values() for layout in format.writer_class.layouts],
        help="of universal_propositions or bio (default: that of the input)",
    )
    parser.add_argument(
        "--to-style",
        choices=("span", "dependency"),
        help="turn spans into head words, or head words into spans, through the dependency tree",
    )
    add_read_options(parser)


def run(options: argparse.Namespace) -> None:
    """Read the corpus `options.input`, and write it to `options.output` in the format `to`."""
    read_options = ReadOptions(**get_read_options(options))
    required_layers = ["words", "dependencies"] if options.to_style else ["words"]
    sentences = read_corpus(options.input, options.format, read_options, required_layers)
    if options.to_style:
        sentences = (to_style(sentence, options.to_style) for sentence in sentences)
    first_sentence = next(sentences)
    layout = options.layout
    # A stand-off file that was joined with its words is written in the merged layout.
    record = get_record(first_sentence)
    if options.to == UniversalPropositions.name and record and "FORM" not in record.names:
        layout = layout or ("merged" if first_sentence.has_words else None)
    all_sentences = chain([first_sentence], sentences)
    write_corpus(_validate_words(all_sentences, options.to), options.output, options.to, layout)


def _validate_words(sentences: Iterator[Sentence], output_format: str) -> Iterator[Sentence]:
    """Yield `sentences`. Raise an error for one without words, unless its format is unchanged."""
    for sentence in sentences:
        if not sentence.has_words and sentence.source and sentence.source.format != output_format:
            raise sentence.build_error("has no words; give the CoNLL-U file with --dependencies")
        yield sentence

"""Put predicted tags, lemmas and trees into a corpus."""

import argparse
from collections.abc import Iterator
from typing import Any

from more_itertools import chunked, spy

from srl_syntax.commands.model_options import add_include_package_option
from srl_syntax.commands.read_options import add_style_and_columns_options
from srl_syntax.common.plugins import include_packages
from srl_syntax.data import Sentence
from srl_syntax.errors import InputError
from srl_syntax.formats import FORMATS, ReadOptions, read_corpus, write_corpus
from srl_syntax.formats.base import WarningCounts
from srl_syntax.formats.writing import validate_corpus_output

_LAYERS = ("tags", "lemmas", "dependencies", "constituents")
# Importing these registers the built-in parsers.
_PARSER_MODULES = ("srl_syntax.parsers", "srl_syntax.labelling.trained_parser")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax parse` to `parser`."""
    parser.add_argument("input", metavar="IN", help="a file or a directory")
    parser.add_argument("output", metavar="OUT", help="a file (.gz and .xz compress), or -")
    parser.add_argument(
        "--parser",
        action="append",
        nargs="+",
        required=True,
        help="a bundled model, an archive, spacy[:PIPELINE], nltk, random, lemmatizer[:LANGUAGE] "
        "or recording:FILE; several archives make a jackknife. Repeat the flag for more; a later "
        "parser's layers replace an earlier one's",
    )
    parser.add_argument(
        "--to",
        choices=sorted(FORMATS),
        default="srl_jsonl",
        metavar="FORMAT",
        help="default: srl_jsonl, which holds every layer and says that the trees are predicted",
    )
    parser.add_argument("--cuda-device", type=int, default=-1, metavar="N", help="default: the CPU")
    add_style_and_columns_options(parser)
    add_include_package_option(parser)


def _build_parser_config(names: list[str], cuda_device: int) -> dict[str, Any]:
    """Return the `Parser` config for `names`, the values of one `--parser` flag."""
    parser_type, _, argument = names[0].partition(":")
    if len(names) > 1:
        return {"type": "jackknife", "archives": names, "cuda_device": cuda_device}
    if key := {"spacy": "pipeline", "lemmatizer": "language", "recording": "path"}.get(parser_type):
        return {"type": parser_type} | ({key: argument} if argument else {})
    if names[0] in ("nltk", "random"):
        return {"type": names[0]}
    return {"type": "allennlp", "archive": names[0], "cuda_device": cuda_device}


def run(options: argparse.Namespace) -> None:
    """Add the layers of each `--parser` to `options.input`, and write `options.output`."""
    read_options = ReadOptions(style=options.style, columns=options.columns)
    # Reading the first sentence registers the input files, which the output must not replace.
    _, sentences = spy(read_corpus(options.input, None, read_options, ["words"]))
    validate_corpus_output(options.output, options.to)

    from allennlp.common import Params
    from allennlp.common.checks import ConfigurationError
    from tqdm import tqdm

    from srl_syntax.parsers.parser import Parser

    include_packages([*_PARSER_MODULES, *options.include_package])
    configs = (_build_parser_config(names, options.cuda_device) for names in options.parser)
    try:
        parsers = [Parser.from_params(Params(config)) for config in configs]
    except ConfigurationError as error:
        raise InputError(str(error)) from error
    unchanged_layers = set(_LAYERS).difference(*(parser.layers for parser in parsers))
    unchanged_counts = dict.fromkeys(sorted(unchanged_layers), 0)

    def generate_parsed_sentences() -> Iterator[Sentence]:
        for batch in chunked(sentences, 1024):
            for parser in parsers:
                batch = parser.add_to(batch, overwrite=True)
            for sentence in batch:
                if not sentence.has_words:
                    raise sentence.build_error(
                        "has no words; put the CoNLL-U file that has them beside it"
                    )
                for layer in unchanged_counts:
                    if getattr(sentence, layer):
                        unchanged_counts[layer] += 1
                yield sentence

    write_corpus(
        tqdm(generate_parsed_sentences(), unit=" sentences", delay=1, disable=None),
        options.output,
        options.to,
    )
    warning_counts = WarningCounts()
    for layer, count in unchanged_counts.items():
        warning_counts[f"sentences that keep their own {layer}"] = count
    warning_counts.log(options.input)

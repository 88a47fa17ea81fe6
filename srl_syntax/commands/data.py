"""Download, verify and assemble an open corpus."""

import argparse
from importlib import import_module
from pathlib import Path

from srl_syntax.formats.downloads import CORPUS_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax data` to `parser`."""
    parser.add_argument("name", choices=CORPUS_NAMES)
    parser.add_argument(
        "directory", type=Path, metavar="DIR", help="a new directory; the configs look in data/NAME"
    )
    parser.add_argument(
        "--source", type=Path, metavar="DIR", help="use copies of the published files under DIR"
    )


def run(options: argparse.Namespace) -> None:
    """Build the corpus `options.name` in its directory, unless it is already there."""
    # Imported here, as the network modules would slow every other command's start.
    corpus = import_module(f"srl_syntax.formats.downloads.{options.name}").CORPUS
    directory = options.directory
    # The configs expect each corpus in a subdirectory of `data`.
    if directory.name == "data":
        directory /= options.name
    was_built = corpus.build(directory, options.source)
    print(corpus.credit)
    print(f"The corpus is {'now' if was_built else 'already'} in {directory}.")

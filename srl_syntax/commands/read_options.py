"""The flags that say how to read a corpus."""

import argparse
from pathlib import Path
from typing import Any

from srl_syntax.formats import FORMATS
from srl_syntax.formats.conll.conll2005 import COLUMN_NAMES


def add_style_and_columns_options(parser: argparse.ArgumentParser) -> None:
    """Add `--style` and `--columns` to `parser`."""
    parser.add_argument(
        "--style",
        choices=("span", "dependency"),
        help="which arguments to read where a file has both, or does not say (default: span)",
    )
    parser.add_argument(
        "--columns",
        type=lambda names: names.split(","),
        metavar="NAME,...",
        help="the columns of a CoNLL-2005 or BIO file before its role columns: "
        f"{', '.join(COLUMN_NAMES)}. For BIO, `roles` stands for those, if others follow",
    )


def add_read_options(parser: argparse.ArgumentParser) -> None:
    """Add `--from`, and a flag for each field that `get_read_options` returns, to `parser`."""
    parser.add_argument(
        "--from", dest="format", choices=sorted(FORMATS), metavar="FORMAT", help="default: detected"
    )
    parser.add_argument(
        "--syntax",
        choices=("predicted", "gold"),
        help="which trees, tags and lemmas to read (default: predicted, where there are both)",
    )
    parser.add_argument("--dependencies", metavar="FILE", help="take trees from this CoNLL-U file")
    parser.add_argument("--constituents", metavar="FILE", help="take trees from these brackets")
    add_style_and_columns_options(parser)


def get_read_options(options: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of `ReadOptions` that are set by the flags of `add_read_options`."""
    names = ("syntax", "style", "columns", "dependencies", "constituents")
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def add_frames_option(parser: argparse.ArgumentParser) -> None:
    """Add `--frames`, the directory of FrameNet's frame files, to `parser`."""
    parser.add_argument(
        "--frames",
        type=Path,
        metavar="DIR",
        help="FrameNet's frame files (default: a directory `frame` near the gold)",
    )

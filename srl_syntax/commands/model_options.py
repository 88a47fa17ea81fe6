"""The flags that select a model, and the function that loads it."""

import argparse
from typing import TYPE_CHECKING

from srl_syntax.common.archival.bundled_models import DEFAULT_MODEL
from srl_syntax.common.plugins import include_packages
from srl_syntax.errors import FileError
from srl_syntax.predictors.loading import load

if TYPE_CHECKING:
    from srl_syntax.labelling.labeller import Labeller

LABELLER_OPTIONS = ("precision", "skip_empty", "frames", "tree", "language")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `load_model` reads to `parser`."""
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="MODEL",
        help=f"the name of a bundled model, or a model.tar.gz (default: {DEFAULT_MODEL})",
    )
    parser.add_argument(
        "--precision",
        choices=("auto", "fp32", "bf16", "int8"),
        default="auto",
        help="of the model's pretrained encoder (default: auto)",
    )
    parser.add_argument("--cuda-device", type=int, default=-1, metavar="N", help="default: the CPU")
    parser.add_argument(
        "--skip-empty", action="store_true", help="leave out predicates that have no argument"
    )
    parser.add_argument(
        "--frames", metavar="HEAD", help="the head that gives the roles, if the model has several"
    )
    parser.add_argument(
        "--tree", action="store_true", help="add constituent trees, if the model has them"
    )
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="the language of all raw text, such as en (default: detected, for a bundled model)",
    )
    parser.add_argument(
        "--trust-archive",
        action="store_true",
        help="let the model's config name any importable class, and so run code",
    )
    add_include_package_option(parser)


def add_include_package_option(parser: argparse.ArgumentParser) -> None:
    """Add the repeatable flag `--include-package` to `parser`."""
    parser.add_argument(
        "--include-package",
        action="append",
        default=[],
        metavar="NAME",
        help="a module or package with custom classes that a config names; may be repeated",
    )


def load_model(options: argparse.Namespace) -> "Labeller":
    """Load `options.model`. A `ConfigurationError` becomes a `FileError` that names the model."""
    from allennlp.common.checks import ConfigurationError

    include_packages(options.include_package)
    settings = {name: getattr(options, name) for name in LABELLER_OPTIONS}
    try:
        return load(options.model, options.cuda_device, options.trust_archive, **settings)
    except ConfigurationError as error:
        raise FileError(options.model, None, " ".join(str(error).split())) from error

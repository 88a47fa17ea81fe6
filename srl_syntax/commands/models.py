"""List the bundled models."""

import argparse

from srl_syntax.common.archival.bundled_models import BUNDLED_MODELS, DEFAULT_MODEL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Set the help text of `srl-syntax models`, which has no arguments."""
    parser.epilog = "Choose one with --model NAME, or in Python with srl_syntax.load(NAME)."


def run(options: argparse.Namespace) -> None:
    """Print the layers, size and test scores of each bundled model."""
    for name, model in BUNDLED_MODELS.items():
        download = (
            f"{model.download_megabytes:,} MB to download once"
            if model.download_megabytes
            else "no download"
        )
        print(f"{name} (the default)" if name == DEFAULT_MODEL else name)
        print(f"  Gives:   {model.layers}")
        print(f"  Size:    {model.archive.stat().st_size / 1e6:.0f} MB in the package; {download}")
        print(f"  Test F1: {model.scores} (arguments, with predicates given)")

"""Print a training config as JSON, with its imports, overrides and `start_from` resolved."""

import argparse
import json
from pathlib import Path
from typing import Any

from srl_syntax.commands.model_options import add_include_package_option
from srl_syntax.common.files.jsonnet import evaluate_jsonnet_object
from srl_syntax.common.files.overwrite_check import register_input
from srl_syntax.common.plugins import include_packages
from srl_syntax.errors import FileError, InputError, format_error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax config` to `parser`."""
    parser.add_argument("config_path", type=Path, metavar="FILE", help="a Jsonnet or JSON config")
    parser.add_argument(
        "-o",
        "--overrides",
        metavar="JSON",
        help="""as for `allennlp train`, such as '{"trainer.num_epochs": 3}'""",
    )
    add_include_package_option(parser)


def run(options: argparse.Namespace) -> None:
    """Print the config. Only overrides, packages and `start_from` import AllenNLP and torch."""
    path = options.config_path
    register_input(path)
    config = evaluate_jsonnet_object(path.read_text("utf-8", errors="replace"), str(path))
    if options.include_package:
        include_packages(options.include_package)
    if options.overrides:
        config = _apply_overrides(config, options.overrides)
    model = config.get("model")
    if isinstance(model, dict) and model.get("start_from"):
        config = _merge_source_model(config, path)
    print(json.dumps(config, indent=2, sort_keys=True, ensure_ascii=False))


def _apply_overrides(config: dict[str, Any], overrides_source: str) -> dict[str, Any]:
    """Return `config` with the dotted keys of the Jsonnet object `overrides_source` replaced."""
    overrides = evaluate_jsonnet_object(overrides_source, "--overrides")

    from allennlp.common.params import with_overrides

    try:
        return with_overrides(config, overrides)
    except ValueError as error:
        raise InputError(f"--overrides: {error}") from error


def _merge_source_model(config: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return `config`, read from `path`, with the keys that training takes from `start_from`."""
    from allennlp.common import Params
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.plugins import import_plugins

    from srl_syntax.training.preparation import prepare_config

    if not isinstance(source_model := config["model"]["start_from"], str):
        raise FileError(path, None, f"model.start_from must be a string, got {source_model!r}")
    if not config.get("train_data_path"):
        raise FileError(path, None, "model.start_from requires train_data_path")
    import_plugins()
    params = Params(config)
    try:
        prepare_config(params)
    except ConfigurationError as error:
        raise FileError(path, None, format_error(error)) from error
    return params.as_dict(quiet=True)

"""Checking the AllenNLP installation, and importing the user's packages."""

from collections.abc import Iterable
from importlib import metadata

from srl_syntax.errors import InputError


def check_allennlp_conflict() -> None:
    """Raise an `InputError` if AllenNLP is installed separately: it overwrites the bundled copy."""
    for name in ("allennlp", "allennlp-models"):
        try:
            version = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
        raise InputError(
            f"{name} {version} is installed beside srl-syntax, which bundles a patched copy at "
            "the same path. Run `pip uninstall allennlp allennlp-models srl-syntax`, then "
            "install srl-syntax again."
        )


def include_packages(names: Iterable[str]) -> None:
    """Import the modules `names` recursively, so that configs can use the classes they register."""
    from allennlp.common.util import import_module_and_submodules

    for name in names:
        try:
            import_module_and_submodules(name)
        except ModuleNotFoundError as error:
            raise InputError(f"--include-package {name}: {error}") from error

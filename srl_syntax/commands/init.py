"""Copy the training configs and the fixtures into a directory."""

import argparse
import shlex
from pathlib import Path

from srl_syntax.common.files.writing import write_atomically, write_transaction
from srl_syntax.errors import FileError

_STARTER_DIRECTORIES = ("training_config", "fixtures")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax init` to `parser`."""
    parser.add_argument("directory", type=Path, metavar="DIR")


def _read_starter_files() -> dict[Path, str]:
    """Return the text of each starter file, by its relative path."""
    package_directory = Path(__file__).parents[1]
    # In a wheel the files are inside the package. In a checkout they are beside it.
    root = package_directory / "_starter"
    if not root.is_dir():
        root = package_directory.parent
    files = (file for name in _STARTER_DIRECTORIES for file in sorted((root / name).rglob("*")))
    return {file.relative_to(root): file.read_text("utf-8") for file in files if file.is_file()}


def run(options: argparse.Namespace) -> None:
    """Copy the starter files to `options.directory`. Copy none if one would be overwritten."""
    files = {options.directory / name: text for name, text in _read_starter_files().items()}
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise FileError(path, None, "exists and differs; nothing was copied. Name a new folder")
    with write_transaction():
        for path, text in files.items():
            with write_atomically(path) as file:
                file.write(text)
    print(
        f"Copied {' and '.join(_STARTER_DIRECTORIES)}. To train a first model:\n"
        f"  cd {shlex.quote(str(options.directory))}\n"
        "  allennlp train training_config/quickstart.jsonnet -s out"
    )

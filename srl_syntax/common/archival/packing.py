"""Writing, unpacking and validating a `model.tar.gz`. The patched AllenNLP calls this module."""

import gzip
import os
import pickle
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from srl_syntax.common.files.overwrite_check import register_input, register_inputs
from srl_syntax.common.files.writing import write_bytes_atomically
from srl_syntax.errors import FileError, InputError

_PathOrStr = str | os.PathLike[str]
# The exceptions that AllenNLP, Jsonnet and torch raise on an invalid config, vocabulary or weights.
LOAD_ERRORS = (
    *(RuntimeError, ValueError, LookupError, TypeError, AttributeError, AssertionError),
    *(OSError, EOFError, pickle.UnpicklingError),
)


@contextmanager
def pack(path: _PathOrStr) -> Iterator[tarfile.TarFile]:
    """Yield a new tar archive, which atomically replaces `path` if the block succeeds."""
    with write_bytes_atomically(path) as file, tarfile.open("", "w:gz", file) as archive:
        yield archive


def unpack(path: _PathOrStr, directory: _PathOrStr) -> None:
    """Extract the archive at `path` into the new `directory`, which is removed on failure."""
    try:
        register_input(path)
        with gzip.open(path) as content, tarfile.open(fileobj=content, mode="r:") as archive:
            archive.extractall(directory, filter="data")
            # gzip verifies its checksum at the end of the stream, which tar does not reach.
            while content.read(2**20):
                pass
    except BaseException as error:
        shutil.rmtree(directory, ignore_errors=True)
        if isinstance(error, tarfile.TarError | EOFError | zlib.error | gzip.BadGzipFile):
            raise FileError(path, None, f"not a whole model.tar.gz: {error}") from error
        raise


def validate_model_files(name: _PathOrStr, directory: _PathOrStr, weights: _PathOrStr) -> None:
    """Validate the files of a model, and register them as inputs.

    Args:
        name: The model's name in error messages.
        directory: An unpacked archive or a serialization directory.
        weights: The path of the weights file, whose checksums are verified.
    """
    config, vocabulary = Path(directory, "config.json"), Path(directory, "vocabulary")
    for path in (config, vocabulary, Path(weights)):
        if not path.exists():
            raise FileError(name, None, f"incomplete model: it has no {path.name}")
    register_inputs(config, vocabulary, weights, Path(directory, "meta.json"))
    # torch stores a checksum with each tensor, but never verifies it.
    try:
        if zipfile.is_zipfile(weights):
            with zipfile.ZipFile(weights) as weights_zip:
                if corrupt_member := weights_zip.testzip():
                    raise zipfile.BadZipFile(f"the checksum of {corrupt_member} is wrong")
    except (zipfile.BadZipFile, zlib.error) as error:
        raise FileError(name, None, f"its weights are damaged: {error}") from error


def wrap_load_error(name: _PathOrStr, error: Exception, directory: str | None) -> Exception:
    """Convert an `error` from loading the archive `name` to a one-line `InputError`.

    The temporary `directory` that the archive was unpacked in is removed from the message.
    """
    if isinstance(error, InputError):
        return error
    message = " ".join(str(error).split())
    if directory:
        message = message.replace(os.path.join(directory, ""), "")
    return FileError(name, None, f"cannot be loaded ({type(error).__name__}): {message:.400}")

"""The file and directory names that the standard build scripts give to the licensed corpora."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.common.files.search import find_file

# The possible paths between a corpus's root directory and its splits.
_INTERMEDIATE_DIRECTORIES = (
    "",
    "data",
    "conll05st-release",
    "v4/data",
    "v12/data",
    "conll-2012/v4/data",
    "conll-formatted-ontonotes-5.0/data",
    "conll-formatted-ontonotes-5.0/v12/data",
)
_ONTONOTES_NAME = re.compile(
    r"(?P<prefix>.*\.)(?P<version>v\d+_)?(?P<annotation>\w+)_conll", re.IGNORECASE
)
_ONTONOTES_SPLIT_SUFFIX = ("data", "english", "annotations")
_CONLL2005_SPLITS = ("train-set", "dev-set", "test.wsj", "test.brown")


class OntoNotesName(NamedTuple):
    """The parts of an OntoNotes file name such as `wsj_0001.v4_gold_conll`.

    Attributes:
        document: The path prefix that all files of one document share.
        is_gold: Whether the file is the document's `gold_conll` file.
    """

    document: Path
    is_gold: bool


def find_split(path: Path) -> Path | None:
    """Return `path`, or the location where the corpus's build scripts put that split, or `None`."""
    for candidate in _list_candidate_paths(path):
        # CoNLL-2005's scripts build the file `test.wsj.gz` from the directory `test.wsj`.
        names = [candidate.name]
        if candidate.name in _CONLL2005_SPLITS:
            names.append(candidate.name.replace(".", "-"))
        elif candidate.exists():
            return candidate
        for name in names:
            if file := find_file(candidate.with_name(name)):
                return file
    return path if path.exists() else None


def _list_candidate_paths(path: Path) -> Iterator[Path]:
    """Yield the possible locations of the split `path`, in order of preference."""
    if path.parts[-3:] == _ONTONOTES_SPLIT_SUFFIX and len(path.parts) > 3:
        root = path.parents[3]
    elif path.name in _CONLL2005_SPLITS:
        root = path.parent
    elif path.name.startswith("CoNLL2009-ST") or ".closed" in path.name:
        root = path.parent.parent
    else:
        yield path
        return
    split = path.relative_to(root)
    for directory in _INTERMEDIATE_DIRECTORIES:
        yield root / directory / split
    if split.parts[0] == "conll-2012-test":
        # The shared task's release (version 4) calls its test set `test`. In version 12, `test` is
        # a larger set.
        for directory in _INTERMEDIATE_DIRECTORIES:
            test_directory = root.joinpath(directory, "test", *_ONTONOTES_SPLIT_SUFFIX)
            if any(test_directory.rglob("*.v4_gold_conll*")):
                yield test_directory


def parse_ontonotes_name(file: Path) -> OntoNotesName | None:
    """Parse the name of `file`. Return `None` if it is not named like an OntoNotes file."""
    match = _ONTONOTES_NAME.fullmatch(strip_compression_suffix(file))
    if not match:
        return None
    document = file.with_name(match["prefix"].lower())
    return OntoNotesName(document, is_gold=match["annotation"].lower() == "gold")


def find_auto_counterpart(file: Path) -> Path | None:
    """Return the `*auto_conll` file with predicted trees for the `*gold_conll` file `file`, if any.

    In the shared task's test set, the automatic files are version 9 and the gold files version 4.
    """
    match = _ONTONOTES_NAME.fullmatch(strip_compression_suffix(file))
    if not match or match["annotation"].lower() != "gold":
        return None
    version_9_directory = Path(*("v9" if part == "v4" else part for part in file.parent.parts))
    versions = dict.fromkeys((match["version"] or "", "v9_", "v4_", ""))
    candidates = (
        directory / f"{match['prefix']}{version}auto_conll"
        for directory in (file.parent, version_9_directory)
        for version in versions
    )
    return next(filter(None, map(find_file, candidates)), None)

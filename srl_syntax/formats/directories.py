"""Selection of the corpus files in a directory. A warning lists the files that are skipped."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.common.files.overwrite_check import register_input
from srl_syntax.common.files.reading import read_lines
from srl_syntax.common.files.search import walk_files
from srl_syntax.errors import FileError
from srl_syntax.formats.conll.brackets import SKELETON_MESSAGE
from srl_syntax.formats.conll.releases import parse_ontonotes_name
from srl_syntax.formats.detection import UnknownFormatError, detect_format
from srl_syntax.formats.framenet.full_text import ROOT_TAGS
from srl_syntax.formats.framenet.splits import get_framenet_split, is_framenet_split
from srl_syntax.formats.sniffing import has_corpus_structure, read_sample
from srl_syntax.formats.xml_elements import read_elements

logger = logging.getLogger(__name__)

# The reasons to skip a file, as they appear in the warning.
_BACKUPS = "backups"
_NON_TEXT = "documents or other files that are not text"
_SKELETONS = "skeletons"
_COMPANIONS = "companion files without roles"
_NO_SENTENCES = "files without annotated sentences"

_SKIPPED_NAME_PATTERNS = {
    _BACKUPS: re.compile(r".*(~|\.(bak|backup|orig|old|swp|tmp))|~\$.*|#.*#", re.I),
    _NON_TEXT: re.compile(
        r"(readme|licen[cs]e|copying|notice)(\.txt)?|desktop\.ini|.*\.(md|html?|pdf|docx?|xlsx?"
        r"|pptx?|od[tsp]|png|jpe?g|gif|zip|7z|tar|tgz|db|pyc|pkl|bin|np[yz]|pt|th)",
        re.I,
    ),
}
_CORPUS_NAME = re.compile(r".*(conll[a-z0-9_-]*|\.props|\.jsonl)", re.I)
_MAX_LOGGED_NAMES = 10


def is_backup(file: Path) -> bool:
    """Return whether `file` is named like a backup or an editor's temporary file."""
    return bool(_SKIPPED_NAME_PATTERNS[_BACKUPS].fullmatch(strip_compression_suffix(file)))


def list_data_files(path: Path) -> list[Path]:
    """Return `[path]` for a file, or a directory's sorted files without backups and documents."""
    if not path.exists():
        raise FileError(path, None, "no such file or folder")
    if not path.is_dir():
        register_input(path)
        return [path]
    files, skipped_files = _partition_by_name(path)
    _log_skipped_files(path, skipped_files)
    return files


def list_corpus_files(path: Path) -> list[Path]:
    """Return the files at `path` to read roles from, without lexicons, skeletons and companions."""
    if is_framenet_split(path):
        files = list_corpus_files(path.parent)
        return [file for file in files if get_framenet_split(file) == path.name]
    if not path.is_dir():
        return list_data_files(path)
    directory = path / "fulltext" if (path / "fulltext").is_dir() else path
    files, skipped_files = _partition_by_name(directory)
    ontonotes_names = {file: name for file in files if (name := parse_ontonotes_name(file))}
    gold_documents = {name.document for name in ontonotes_names.values() if name.is_gold}
    selected_files: list[Path] = []
    for file in files:
        name = ontonotes_names.get(file)
        if name and not name.is_gold and name.document in gold_documents:
            skipped_files[_COMPANIONS].append(file)
        elif reason := _get_skip_reason(file):
            skipped_files[reason].append(file)
        else:
            selected_files.append(file)
    if not selected_files:
        # If no file has roles, plain CoNLL-U is the corpus. Otherwise the reader reports the error.
        selected_files = skipped_files.pop(_COMPANIONS, []) or skipped_files.pop(_NO_SENTENCES, [])
    if not selected_files:
        raise FileError(path, None, f"each file here is {SKELETON_MESSAGE}")
    _log_skipped_files(directory, skipped_files)
    return selected_files


def _partition_by_name(directory: Path) -> tuple[list[Path], defaultdict[str, list[Path]]]:
    """Return the files whose names allow them to be data, and the others by reason to skip them."""
    files: list[Path] = []
    skipped_files = defaultdict[str, list[Path]](list)
    for file in walk_files(directory):
        name = strip_compression_suffix(file)
        for reason, pattern in _SKIPPED_NAME_PATTERNS.items():
            if pattern.fullmatch(name):
                skipped_files[reason].append(file)
                break
        else:
            files.append(file)
    if not files:
        raise FileError(directory, None, "an empty directory; corpus files are needed")
    return files, skipped_files


def _log_skipped_files(directory: Path, skipped_files: Mapping[str, Sequence[Path]]) -> None:
    for reason, files in skipped_files.items():
        if not files:
            continue
        names = ", ".join(str(file.relative_to(directory)) for file in files[:_MAX_LOGGED_NAMES])
        if len(files) > _MAX_LOGGED_NAMES:
            names += f" and {len(files) - _MAX_LOGGED_NAMES:,} more"
        logger.warning("%s: skipped %s: %s", directory, reason, names)


def _get_skip_reason(file: Path) -> str | None:
    """Return the reason to skip `file`, or `None` for a corpus file.

    A malformed corpus file is not skipped, so that its reader reports the error.
    """
    name = strip_compression_suffix(file).lower()
    if name.endswith("_skel"):
        return _SKELETONS
    if name.endswith(".xml"):
        _, root = next(read_elements(file, ()))
        return None if root.tag in ROOT_TAGS else _NO_SENTENCES
    if _CORPUS_NAME.fullmatch(name):
        # An OntoNotes document may consist of comments only.
        lines = (line for _, line in read_lines(file))
        if not any(line.strip() and not line.startswith(("#begin", "#end")) for line in lines):
            return _NO_SENTENCES
        if "conllu" not in name:
            return None
    try:
        format_name = detect_format(file).name
    except UnknownFormatError:
        format_name = None
    if format_name == "conllu":
        return _COMPANIONS
    # JSON and XML files may also be settings or lexicons.
    is_data = format_name not in (None, "srl_jsonl", "framenet") or _CORPUS_NAME.fullmatch(name)
    return None if is_data or has_corpus_structure(read_sample(file)) else _NO_SENTENCES

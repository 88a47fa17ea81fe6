"""Sampling the start of a file, and heuristics that distinguish a corpus from prose."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from srl_syntax.common.files.reading import read_text, split_lines
from srl_syntax.data import bio
from srl_syntax.errors import FileError
from srl_syntax.formats.blocks import Block
from srl_syntax.formats.conll.brackets import is_bracket_cell
from srl_syntax.formats.json.sniffing import is_json_corpus
from srl_syntax.formats.json.values import looks_like_json
from srl_syntax.formats.spreadsheets import normalize_lines

_MAX_SAMPLE_LINES = 500
_MAX_LINE_LENGTH = 2**16
# Chunks have up to 16 kB each. The limit prevents reading a very long line to its end.
_MAX_SAMPLE_CHUNKS = 64
_CELL_SEPARATORS = re.compile(r'[\s;,"]+')
_TAGGED_TOKEN = re.compile(r".+(/[a-z$]{1,5}|[/|_]([A-Z$-][A-Z0-9$-]{0,15}|[.,:`']{1,2}))")
_CORPUS_MARKERS = ("#begin document", "# sent_id", "# global.columns", "<fullTextAnnotation")


def read_sample(path: Path) -> list[Block]:
    """Return the first blocks of non-blank lines of the file `path`. The last may be truncated."""
    if path.exists() and not path.is_file():
        raise FileError(path, None, "not a regular file (save a pipe first)")
    with closing(read_text(path)) as chunks:
        return sample_text(islice(chunks, _MAX_SAMPLE_CHUNKS), path)


def sample_text(chunks: Iterable[str], source_name: object) -> list[Block]:
    """Return the first blocks of the text in `chunks`. `source_name` appears in error messages."""
    blocks: list[Block] = [[]]
    line_count = 0
    lines = normalize_lines(split_lines(chunks, source_name), source_name, quiet=True)
    for line_number, line in lines:
        if line.strip():
            blocks[-1].append((line_number, line[:_MAX_LINE_LENGTH]))
            line_count += 1
        elif blocks[-1]:
            blocks.append([])
        if line_count == _MAX_SAMPLE_LINES:
            break
    return [block for block in blocks if block]


def _is_token_row(line: str) -> bool:
    """Return whether `line` resembles a word's row in any column format."""
    cells = [cell for cell in _CELL_SEPARATORS.split(line) if cell]
    if "|||" in cells or (len(cells) > 3 and cells.count("_") > 1):
        return True
    if len(cells) < 2:
        return False
    ends_in_role = bio.is_tag(cells[-1]) or is_bracket_cell(cells[-1])
    is_numbered = cells[0].isdecimal() and line.count("\t") > 7
    has_placeholder = any(cell in "-_O" or bio.is_tag(cell) or "*" in cell for cell in cells[1:-1])
    return is_numbered or (ends_in_role and (len(cells) < 4 or has_placeholder))


def _is_tagged_line(line: str) -> bool:
    """Return whether most tokens of `line` end in a tag, as in `Owls/NNS hunt/VBP voles/NNS`."""
    tokens = line.split()
    if len(tokens) <= 2:
        return False
    tagged_count = sum(1 for token in tokens if _TAGGED_TOKEN.fullmatch(token))
    return tagged_count > 0.8 * len(tokens)


def has_corpus_structure(sample: Sequence[Block]) -> bool:
    """Return whether `sample` is structured like a corpus, even a malformed one, and not prose."""
    numbered_lines = [item for block in sample for item in block]
    if is_json_corpus(numbered_lines):
        return True
    lines = [line for _, line in numbered_lines]
    if looks_like_json(lines):
        return False
    has_marker = any(line.startswith(_CORPUS_MARKERS) for line in lines[:10])
    row_count = sum(map(_is_token_row, lines))
    has_tagged_tokens = 2 * sum(map(_is_tagged_line, lines)) > len(lines)
    return has_marker or has_tagged_tokens or (row_count > 1 and 3 * row_count >= len(lines))

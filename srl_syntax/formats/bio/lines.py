"""BIO tags with a line for each predicate: deep_srl's `|||` fields, or `word/POS/role` tokens."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from more_itertools import split_at

from srl_syntax.common.files.reading import read_lines
from srl_syntax.data import Sentence, Source, bio
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.base import ReadOptions, WarningCounts
from srl_syntax.formats.bio.columns import BioRecord, parse_table
from srl_syntax.formats.bio.schema import ROLES, Schema, is_conll2005_layout
from srl_syntax.formats.blocks import RowCells, Table, is_number, split_on_spaces
from srl_syntax.formats.document_markers import find_document_name

FIELD_SEPARATOR = "|||"
NO_PREDICATE = "-1"
# The Chinese PropBank's tag for the predicate.
PREDICATE_TAG = "rel"
_FIELDS_LINE = re.compile(r"\S\s++\|\|\|\s")
_TOKEN = re.compile(r"[^ \t]+")
_SLASHED_TOKEN = re.compile(rf".+/(O|{PREDICATE_TAG}|[BIES]-[^/]+)")
_FIELDS_EXAMPLE = "expected a line like `1 Owls hunt ||| B-A0 B-V`"

# The rows of a line's words, their schema, and the predicates' indices if the line lists them.
ParsedLine = tuple[list[RowCells], Schema, list[int] | None]


def _is_slashed(line: str) -> bool:
    """Whether most tokens of `line` have the form `word/role` or `word/POS/role`."""
    tokens = _TOKEN.findall(line)
    return 2 * sum(bool(_SLASHED_TOKEN.fullmatch(token)) for token in tokens) > len(tokens)


def _has_fields(line: str) -> bool:
    """Whether `line` has a `|||` separator with a BIO tag after it."""
    if not _FIELDS_LINE.search(line):
        return False
    cells = split_on_spaces(line)
    if FIELD_SEPARATOR not in cells:
        return False
    return any(map(bio.is_tag, cells[cells.index(FIELD_SEPARATOR) :]))


def detect_line_layout(lines: Iterable[str]) -> str | None:
    """Return `lines` or `slashes` if most of the first `lines` of a file have that layout."""
    lines = [line for line in lines if not line.startswith("# ")]
    if 2 * sum(map(_has_fields, lines)) > len(lines):
        return "lines"
    slashed_lines = list(filter(_is_slashed, lines))
    # Named entities are tagged alike.
    predicate_endings = (f"/{PREDICATE_TAG}", "/B-V", "/S-V")
    has_predicate = any(t.endswith(predicate_endings) for s in slashed_lines for t in s.split())
    return "slashes" if has_predicate and 2 * len(slashed_lines) > len(lines) else None


def _split_fields(cells: RowCells) -> list[RowCells]:
    """Split `cells` at the separators. In a line of two fields, `|||` may be a word too."""
    middle = len(cells) // 2
    if cells[middle] == FIELD_SEPARATOR and all(map(bio.is_tag, cells[middle + 1 :])):
        return [cells[:middle], cells[middle + 1 :]]
    return list(split_at(cells, FIELD_SEPARATOR.__eq__))


def _infer_field_schema(fields: Sequence[RowCells]) -> Schema:
    """Take the last field of BIO tags as the roles, and a single cell after it as the sense."""
    tag_indices = [i for i, cells in enumerate(fields) if i and cells and bio.is_tag(cells[0])]
    roles_index = tag_indices[-1] if tag_indices else 1
    trailing = ["other"] * (len(fields) - roles_index - 1)
    if trailing and len(fields[roles_index + 1]) == 1:
        trailing[0] = "sense"
    return Schema(("word", *["other"] * (roles_index - 1)), tuple(trailing))


def _parse_fields(line: str, schema: Schema | None) -> ParsedLine:
    """Parse `[INDEX] WORDS ||| TAGS`. Further fields have a cell for each word, or only one."""
    fields = _split_fields(split_on_spaces(line))
    if len(fields) < 2 or not all(fields):
        raise InputError(_FIELDS_EXAMPLE)
    schema = schema or _infer_field_schema(fields)
    names = [*schema.leading, ROLES, *schema.trailing]
    if len(fields) != len(names):
        raise InputError(f"{len(fields)} fields, but columns names {len(names)}: {','.join(names)}")
    tags = fields[names.index(ROLES)]
    word_index = names.index("word")
    first, *words = fields[word_index]
    has_index = is_number(first) or first == NO_PREDICATE
    # Without an index, the first word may be a number.
    if has_index and len(words) == len(tags) - 1 and not {"B-V", "S-V"}.isdisjoint(tags):
        if first in (str(index) for index, tag in enumerate(tags) if tag[2:] == "V"):
            raise InputError(f"{len(words)} words, but {len(tags)} tags")
        has_index = False
    predicates = None
    if has_index:
        fields[word_index] = words
        predicates = [] if first == NO_PREDICATE else [int(first)]
    length = len(fields[word_index])
    if len(tags) != length:
        raise InputError(f"{length} words, but {len(tags)} tags")
    if predicates == [] and set(tags) != {"O"}:
        raise InputError("a line without a predicate may have no tag but O")
    if predicates and predicates[0] >= length:
        raise InputError(f"predicate {first} is outside a sentence of {length} words")
    if predicates is None:
        predicates = [span.start for span in bio.decode_tags(tags) if span.role == "V"][:1] or None
    for name, cells in zip(names, fields, strict=True):
        if len(cells) not in (1, length):
            raise InputError(f"{length} words, but {len(cells)} cells in the field {name}")
    columns = [cells if len(cells) == length else cells * length for cells in fields]
    return list(map(list, zip(*columns, strict=True))), schema, predicates


def _parse_slashes(line: str, schema: Schema | None) -> ParsedLine:
    """Parse `word/POS/role` or `word/role` tokens. A word may contain slashes."""
    tokens = _TOKEN.findall(line)
    if schema is None:
        has_pos = all(token.count("/") > 1 for token in tokens)
        schema = Schema(("word", "tag") if has_pos else ("word",))
    rows = [token.rsplit("/", len(schema.names)) for token in tokens]
    roles_index = len(schema.leading)
    previous_tag = ""
    for token, row in zip(tokens, rows, strict=True):
        if len(row) <= len(schema.names):
            raise InputError(f"{token!r:.60} has {len(row)} parts, not {len(schema.names) + 1}")
        tag = row[roles_index]
        if tag == PREDICATE_TAG:
            row[roles_index] = "I-V" if previous_tag == PREDICATE_TAG else "B-V"
        previous_tag = tag
    if sum(row[roles_index] in ("B-V", "S-V") for row in rows) > 1:
        raise InputError("several predicates are tagged; repeat the line for each predicate")
    return rows, schema, None


_PARSERS: dict[str, Callable[[str, Schema | None], ParsedLine]] = {
    "lines": _parse_fields,
    "slashes": _parse_slashes,
}


def read_line_layout(
    path: Path, layout: str, format_name: str, options: ReadOptions, warning_counts: WarningCounts
) -> Iterator[Sentence]:
    """Stream a sentence with at most one frame for each line of a file."""
    names = options.columns
    is_named = names and (layout == "slashes" or not is_conll2005_layout(names))
    schema = Schema.from_names(names) if names and is_named else None
    document = None
    for line_number, line in read_lines(path):
        if not line.strip() or line.startswith("```"):
            continue
        if line[0] == "#" and not (_is_slashed(line) or (_has_fields(line) and line[1] != " ")):
            document = find_document_name([line], path, line_number) or document
            continue
        try:
            rows, line_schema, predicates = _PARSERS[layout](line, schema)
            table = Table(path, [line_number] * len(rows), rows)
            sentence, columns = parse_table(table, line_schema, options, warning_counts, predicates)
        except InputError as error:
            raise FileError(path, line_number, error) from None
        # The first line fixes the parts of a token, since `1/2/O` is ambiguous by itself.
        if layout == "slashes":
            schema = line_schema
        record = BioRecord(layout, line_schema, columns)
        source = Source(format_name, str(path), line_number, record, may_omit_sentences=True)
        yield replace(sentence, document=document, source=source)

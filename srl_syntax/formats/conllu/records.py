"""Reading and writing the parts of CoNLL-U and CoNLL-U Plus that all dialects share."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from srl_syntax.data import Sentence, Source, Syntax
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.base import WarningCounts
from srl_syntax.formats.blocks import (
    RowCells,
    Table,
    join_rows,
    none_if_blank,
    parse_dependencies,
    read_blocks,
    split_on_tabs,
)
from srl_syntax.formats.conll.head_columns import render_dependency_columns
from srl_syntax.formats.document_markers import find_document_name

logger = logging.getLogger(__name__)

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
SUFFIXES = (".conllu", ".conllup", ".conll", ".tsv")
RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")
_UNANNOTATED_COMMENT = "# propbank = no-up"
_KEY_VALUE_COMMENT = re.compile(r"#\s*([^=]*?)\s*=\s*(.*)")

# The keys of the comments that declare a layer gold or predicted, and their valid values.
_ORIGIN_KEYS = {"tags": "pos_syntax", "lemmas": "lemma_syntax"}
_ORIGIN_VALUES: dict[str | None, Syntax] = {"gold": "gold", "predicted": "predicted"}


@dataclass(frozen=True, slots=True)
class ConlluRecord:
    """The original lines of one sentence of a CoNLL-U file.

    Attributes:
        names: The normalized names of the fixed columns. Argument columns may follow them.
        comments: The comment lines, except for `global.columns`.
        table: The word rows.
        non_word_lines: Each multiword range or empty node, as (number of preceding words, line).
        header: The column names as the file spells them, such as `AUTO:FORM` for `FORM`.
        document: The name from the last comment that started a document.
    """

    names: Sequence[str]
    comments: Sequence[str]
    table: Table
    non_word_lines: Sequence[tuple[int, str]]
    header: Sequence[str]
    document: str | None

    def get_column(self, name: str) -> tuple[str, ...]:
        """Return the cells of the column `name`, which are all `_` if the file lacks it."""
        if name in self.names:
            return self.table.get_column(self.names.index(name))
        return ("_",) * len(self.table.rows)

    def get_comment(self, key: str) -> str | None:
        """Return the value of the comment `# key = value`, or `None` if there is none."""
        for line in self.comments:
            if key in line and (match := _KEY_VALUE_COMMENT.match(line)) and match[1] == key:
                return match[2].rstrip()
        return None

    @property
    def tag_column(self) -> str:
        """The name of the column that supplies the POS tags: XPOS, or UPOS if XPOS is blank."""
        return "XPOS" if none_if_blank(self.get_column("XPOS")) else "UPOS"

    @property
    def has_auto_header(self) -> bool:
        """Whether the header declares the tree predicted, with the column name `AUTO:HEAD`."""
        return any(name.upper() == "AUTO:HEAD" for name in self.header)

    @property
    def is_unannotated(self) -> bool:
        """Whether a `# propbank = ...` comment marks the sentence as not annotated with roles."""
        return bool(self.get_comment("propbank"))


def parse_header(line: str) -> tuple[str, ...] | None:
    """Return the column names in a `global.columns` comment, or `None` for any other `line`."""
    match = _KEY_VALUE_COMMENT.match(line) if "global.columns" in line else None
    return tuple(match[2].split()) if match and match[1] == "global.columns" else None


def render_header(header: Sequence[str]) -> str:
    """Return the `global.columns` line for the column names in `header`."""
    return f"# global.columns = {' '.join(header)}\n"


def normalize_column_names(header: Sequence[str]) -> tuple[str, ...]:
    """Return `header` in upper case, with the namespace removed from standard column names."""
    names = [name.upper() for name in header]
    for index, name in enumerate(names):
        local_name = name.rpartition(":")[2]
        if local_name in COLUMNS and local_name not in names:
            names[index] = local_name
    return tuple(names)


def read_records(path: Path, column_names: Sequence[str] = COLUMNS) -> Iterator[ConlluRecord]:
    """Stream the records of `path`. A `global.columns` line overrides `column_names`."""
    comments: list[str] = []
    header = column_names
    document = None
    for block in read_blocks(path, id_column=0):
        line_numbers: list[int] = []
        rows: list[RowCells] = []
        non_word_lines: list[tuple[int, str]] = []
        for line_number, line in block:
            if line[0] == "#":
                if declared_header := parse_header(line):
                    header = declared_header
                    column_names = normalize_column_names(header)
                else:
                    comments.append(line.rstrip("\t"))
                continue
            row = split_on_tabs(line)
            if not row[0].isdigit() and RANGE_OR_EMPTY_NODE.fullmatch(row[0]):
                non_word_lines.append((len(rows), line))
            elif len(row) == 1 and len(column_names) > 1:
                message = "no tabs; CoNLL-U separates its columns with tabs"
                raise FileError(path, line_number, message)
            else:
                line_numbers.append(line_number)
                rows.append(row)
        if not rows:
            continue
        document = find_document_name(comments, path, line_numbers[0]) or document
        table = Table(path, line_numbers, rows)
        record = ConlluRecord(column_names, comments, table, non_word_lines, header, document)
        if record.is_unannotated:
            # The published files leave the roleset cell of such a sentence empty.
            for row in rows:
                row += ["_"] * (len(column_names) - len(row))
        with table.add_error_location():
            table.require_columns(len(column_names))
            if "ID" in column_names:
                table.require_numbering(column_names.index("ID"))
        yield record
        comments = []
    if comments:
        logger.warning("%s: comments skipped, as no sentence follows: %d", path, len(comments))


def build_sentence(
    record: ConlluRecord,
    format_name: str,
    warning_counts: WarningCounts | None = None,
    default_syntax: Syntax | None = "gold",
) -> Sentence:
    """Return a sentence with the words and syntax of `record`, and no frames.

    Args:
        record: The sentence's lines.
        format_name: The format name for the sentence's `Source`.
        warning_counts: If given, an invalid tree is counted here and dropped. Else it is an error.
        default_syntax: The origin of the tree, unless the file declares it predicted.
    """
    is_predicted = record.get_comment("syntax") == "predicted" or record.has_auto_header
    syntax = "predicted" if is_predicted else default_syntax
    origins = {
        layer: _ORIGIN_VALUES.get(value)
        for layer, key in _ORIGIN_KEYS.items()
        if (value := record.get_comment(key))
    }
    table = record.table
    words = record.get_column("FORM")
    lemmas = record.get_column("LEMMA")
    has_words = "FORM" in record.names
    with table.add_error_location():
        try:
            tree = parse_dependencies(
                record.get_column("HEAD"), record.get_column("DEPREL"), syntax
            )
        except InputError:
            if warning_counts is None:
                raise
            warning_counts["sentences read without their tree, which is invalid"] += 1
            tree = None
        return Sentence(
            words=table.get_words(record.names.index("FORM")) if has_words else words,
            lemmas=lemmas if has_words and lemmas == words else none_if_blank(lemmas),
            tags=none_if_blank(record.get_column(record.tag_column)),
            dependencies=tree,
            style="dependency",
            annotated=not record.is_unannotated,
            document=record.document,
            source=Source(format_name, str(table.path), table.line_numbers[0], record, has_words),
            origins=origins,
        )


def get_record(sentence: Sentence) -> ConlluRecord | None:
    """Return the record of `sentence` if it was read from CoNLL-U of any dialect, else `None`."""
    record = sentence.source and sentence.source.record
    return record if isinstance(record, ConlluRecord) else None


def render_sentence(
    sentence: Sentence,
    column_names: Sequence[str],
    overrides: Mapping[str, Sequence[str]],
    argument_columns: Sequence[Sequence[str]] = (),
    line_end: str = "\n",
    has_roles: bool = True,
) -> str:
    """Return the comments and rows of `sentence`, followed by a blank line.

    Args:
        sentence: The sentence to write.
        column_names: The fixed columns. Each is filled from `overrides`, else from a layer of
            `sentence`, else from its original lines.
        overrides: The cells of some columns, by column name.
        argument_columns: The columns to append after the fixed ones.
        line_end: The terminator of each word row.
        has_roles: Whether the format stores roles, so that an unannotated sentence must be marked.
    """
    length = len(sentence)
    record = get_record(sentence)
    heads, relations = render_dependency_columns(sentence)
    if heads is None and record and column_names != record.names:
        # Any original heads are invalid, which only the original layout tolerates.
        heads = relations = ["_"] * length
    tag_column = record.tag_column if record else "XPOS"
    new_columns = {
        "ID": [str(word_id) for word_id in range(1, length + 1)],
        "FORM": sentence.words,
        "LEMMA": sentence.lemmas,
        tag_column: sentence.tags,
        "HEAD": heads,
        "DEPREL": relations,
        **overrides,
    }
    columns = [
        new_columns.get(name) or (record.get_column(name) if record else ["_"] * length)
        for name in column_names
    ]
    rows = zip(*columns, *argument_columns, strict=True)
    lines = [line + line_end for line in join_rows(rows, "\t").split("\n")[:-1]]
    if record:
        for index, line in reversed(record.non_word_lines):
            if column_names != record.names:
                original_cells = dict(zip(record.names, split_on_tabs(line), strict=False))
                row = [original_cells.get(name, "_") for name in column_names]
                line = "\t".join(row + ["_"] * len(argument_columns))
            lines.insert(index, f"{line}\n")
    comments = _build_comments(sentence, column_names, record, has_roles)
    return "".join(f"{line}\n" for line in comments) + "".join(lines) + "\n"


def _build_comments(
    sentence: Sentence, column_names: Sequence[str], record: ConlluRecord | None, has_roles: bool
) -> list[str]:
    """Return the original comments, updated with the annotation status and the layers' origins."""
    comments = list(record.comments) if record else []
    if has_roles and not sentence.annotated and not (record and record.is_unannotated):
        comments.insert(0, _UNANNOTATED_COMMENT)
    for key, value in _get_origin_comments(sentence, column_names, record).items():
        original_value = record.get_comment(key) if record else None
        if key == "syntax" and original_value != "predicted":
            # The reader ignores any other value of this key.
            original_value = None
        if value != original_value:
            comments = [line for line in comments if not re.match(rf"#\s*{key}\s*=", line)]
            if value:
                comments.append(f"# {key} = {value}")
    return comments


def _get_origin_comments(
    sentence: Sentence, column_names: Sequence[str], record: ConlluRecord | None
) -> dict[str, str | None]:
    """Return the comments that prevent reading a predicted layer back as gold, or the reverse.

    The result maps each comment key to its value, or to `None` if the comment must be absent.
    """
    if "HEAD" not in column_names:
        return {}
    is_tree_predicted = sentence.get_origin("dependencies") == "predicted"
    comments: dict[str, str | None] = {}
    is_declared_in_header = record and record.has_auto_header and column_names == record.names
    if sentence.dependencies and not is_declared_in_header:
        comments["syntax"] = "predicted" if is_tree_predicted else None
    for layer, key in _ORIGIN_KEYS.items():
        origin = sentence.get_origin(layer)
        differs_from_tree = (
            getattr(sentence, layer) and (origin == "predicted") != is_tree_predicted
        )
        comments[key] = (origin or "undeclared") if differs_from_tree else None
    return comments

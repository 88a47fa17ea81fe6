"""Shared code of CoNLL-2012 and the PropBank release: the first six columns, and `#` comments.

The columns are document ID, part or sentence number, word ID, word, POS tag and parse bit.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.data import Frame, Sentence, Source, Syntax
from srl_syntax.errors import WordError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    is_number,
    none_if_blank,
    read_blocks,
    split_on_spaces,
)
from srl_syntax.formats.conll import brackets
from srl_syntax.formats.predicates import remove_duplicated_marks

_DOCUMENT_COLUMN, _PART_COLUMN, _ID_COLUMN, _WORD_COLUMN, _TAG_COLUMN, _PARSE_COLUMN = range(6)
# The six shared columns, and two that identify a predicate.
_MIN_COLUMN_COUNT = 8


class DocumentTableRecord(NamedTuple):
    """A sentence's original rows, with the comment lines before and after them."""

    leading_comments: list[str]
    rows: Sequence[RowCells]
    trailing_comments: list[str]

    def add_comments(self, rows_text: str) -> str:
        """Return `rows_text` and a blank line, between the sentence's original comments."""
        leading_text = "".join(f"{line}\n" for line in self.leading_comments)
        trailing_text = "".join(f"{line}\n" for line in self.trailing_comments)
        return f"{leading_text}{rows_text}\n{trailing_text}"


def split_sample_tables(sample: Sequence[Block]) -> list[list[RowCells]]:
    """Return the rows of each block in `sample`, without comments."""
    return [[split_on_spaces(line) for _, line in block if line[0] != "#"] for block in sample]


def has_shared_columns(row: RowCells) -> bool:
    """Return whether `row` has enough cells, with a numeric part number and word ID."""
    return (
        len(row) >= _MIN_COLUMN_COUNT
        and is_number(row[_PART_COLUMN])
        and is_number(row[_ID_COLUMN])
    )


def render_shared_columns(
    sentence: Sentence, record: DocumentTableRecord | None, part_number: int
) -> list[Sequence[str]]:
    """Return the six shared columns. `part_number` fills the second if `record` is `None`."""
    length = len(sentence)
    id_columns: list[Sequence[str]]
    if record:
        original_columns = list(
            zip(*(row[: _PARSE_COLUMN + 1] for row in record.rows), strict=True)
        )
        id_columns = [*original_columns[:_WORD_COLUMN]]
        original_bits = original_columns[_PARSE_COLUMN]
    else:
        word_ids = [str(index) for index in range(length)]
        id_columns = [[get_document_id(sentence)] * length, [str(part_number)] * length, word_ids]
        original_bits = None
    parse_bits = brackets.render_tree_column(sentence, original_bits)
    return [*id_columns, sentence.words, sentence.tags or ["-"] * length, parse_bits]


def get_document_id(sentence: Sentence) -> str:
    """Return the document name of `sentence` as a valid cell: no white space or leading `#`."""
    return "_".join((sentence.document or "").lstrip("#").split()) or "document"


class DocumentTableFormat(Format):
    """Reads the six shared columns. A subclass parses the frames."""

    @abstractmethod
    def _parse_frames(self, table: Table) -> list[Frame]:
        """Return the frames in the predicate and argument columns of `table`."""

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        syntax = _infer_syntax_from_name(path) or options.declared_syntax
        for table, record in _read_tables(path):
            with table.add_error_location():
                table.require_columns(_MIN_COLUMN_COUNT)
                words = table.get_column(_WORD_COLUMN)
                tags = none_if_blank(table.get_column(_TAG_COLUMN), "-")
                brackets.reject_skeleton(words)
                # Word IDs may have gaps, so only a restart at 0 indicates a missing blank line.
                word_ids = table.get_column(_ID_COLUMN)
                if "0" in word_ids[1:]:
                    message = "word ID 0 inside a sentence; add a blank line"
                    raise WordError(word_ids.index("0", 1), message)
                sentence = Sentence(
                    words=words,
                    frames=remove_duplicated_marks(self._parse_frames(table)),
                    tags=tags,
                    constituents=brackets.parse_tree(table.get_column(_PARSE_COLUMN), tags, syntax),
                    document=table.rows[0][_DOCUMENT_COLUMN],
                    source=Source(self.name, str(path), table.line_numbers[0], record),
                )
            yield sentence


def _infer_syntax_from_name(path: Path) -> Syntax | None:
    name = strip_compression_suffix(path).lower()
    if name.endswith("gold_conll"):
        return "gold"
    if name.endswith("auto_conll"):
        return "predicted"
    return None


def _read_tables(path: Path) -> Iterator[tuple[Table, DocumentTableRecord]]:
    """Yield each sentence's table and record, after reading any `#end document` that follows it."""
    pending: tuple[Table, DocumentTableRecord] | None = None
    comments: list[str] = []
    for block in read_blocks(path, id_column=_ID_COLUMN):
        word_lines: Block = []
        # A comment ends a sentence as a blank line does. The sentinel ends the block's last one.
        for line_number, line in [*block, (0, "")]:
            if line and line[0] != "#":
                word_lines.append((line_number, line))
                continue
            if word_lines:
                if pending:
                    yield pending
                table = Table.from_block(path, word_lines, split_on_spaces)
                pending = (table, DocumentTableRecord(comments, table.rows, []))
                comments = []
                word_lines = []
            if pending and line.startswith("#end"):
                pending[1].trailing_comments.append(line)
            elif line:
                comments.append(line)
    if pending:
        pending[1].trailing_comments.extend(comments)
        yield pending

"""The PropBank release: the six columns of `document_tables`, frame file, roleset, arguments."""

from collections.abc import Sequence
from pathlib import Path

from srl_syntax.data import Frame, Sentence
from srl_syntax.data.frame import get_sense_stem
from srl_syntax.formats.base import Writer, score_table_layout
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    get_roleset,
    index_frames_by_word,
    join_rows,
)
from srl_syntax.formats.conll import brackets, document_tables

_FRAME_FILE_COLUMN = 6
_ROLESET_COLUMN = 7
_FIXED_COLUMN_COUNT = 8


def _is_valid_row(row: RowCells) -> bool:
    return document_tables.has_shared_columns(row) and (
        len(row) == _FIXED_COLUMN_COUNT or brackets.is_span_cell(row[_FIXED_COLUMN_COUNT])
    )


def _get_expected_width(rows: Sequence[RowCells]) -> int:
    return _FIXED_COLUMN_COUNT + sum(row[_ROLESET_COLUMN] != "-" for row in rows)


class PropBankWriter(Writer):
    """Writes the PropBank release's format. Sentence numbers restart at 0 in each document."""

    supported_layers = ("tags", "constituents")

    def __init__(self, name: str, layout: str | None = None) -> None:
        super().__init__(name, layout)
        self._document: str | None = None
        self._next_sentence_index = 0

    def _render(self, sentence: Sentence) -> str:
        record = self._get_source_record(sentence)
        sentence_index = self._next_sentence_index if sentence.document == self._document else 0
        self._document = sentence.document
        self._next_sentence_index = sentence_index + 1
        frame_files = ["-"] * len(sentence)
        rolesets = ["-"] * len(sentence)
        for index, frame in index_frames_by_word(sentence).items():
            rolesets[index] = get_roleset(frame, sentence)
            frame_files[index] = frame.label or get_sense_stem(rolesets[index])
        rows = zip(
            *document_tables.render_shared_columns(sentence, record, sentence_index),
            frame_files,
            rolesets,
            *brackets.render_role_columns(sentence),
            strict=True,
        )
        text = join_rows(rows, " ")
        return record.add_comments(text) if record else f"{text}\n"


class PropBank(document_tables.DocumentTableFormat):
    """The PropBank release's format. A word is a predicate if it has a roleset."""

    name = "propbank"
    writer_class = PropBankWriter
    suffixes = (".conll", ".gold_conll")

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        tables = document_tables.split_sample_tables(sample)
        return score_table_layout(tables, _is_valid_row, _get_expected_width)

    def _parse_frames(self, table: Table) -> list[Frame]:
        rows = table.rows
        predicate_indices = [index for index, row in enumerate(rows) if row[_ROLESET_COLUMN] != "-"]
        columns = table.get_argument_columns(
            _FIXED_COLUMN_COUNT, len(predicate_indices), blank_cells=("*",)
        )
        return [
            brackets.parse_frame(
                index, rows[index][_ROLESET_COLUMN], rows[index][_FRAME_FILE_COLUMN], cells
            )
            for index, cells in zip(predicate_indices, columns, strict=True)
        ]

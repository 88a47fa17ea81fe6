"""CoNLL-2012 (OntoNotes).

After the six columns of `document_tables` come lemma, frameset, word sense, speaker, entities, one
column per predicate, and coreference.
"""

from collections.abc import Sequence
from pathlib import Path

from srl_syntax.data import Frame, Sentence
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
from srl_syntax.formats.predicates import ROLESET

_LEMMA_COLUMN = 6
_FRAMESET_COLUMN = 7
_WORD_SENSE_COLUMN = 8
_ENTITY_COLUMN = 10
_FIRST_ARGUMENT_COLUMN = 11
# The columns before the arguments, and coreference after them.
_FIXED_COLUMN_COUNT = 12
_BLANK_ROW = ("-",) * _ENTITY_COLUMN + ("*", "-")


def _is_valid_row(row: RowCells) -> bool:
    return (
        document_tables.has_shared_columns(row)
        and len(row) >= _FIXED_COLUMN_COUNT
        and "*" not in row[_WORD_SENSE_COLUMN]
        and brackets.is_span_cell(row[_ENTITY_COLUMN])
    )


def _get_expected_width(rows: Sequence[RowCells]) -> int:
    return _FIXED_COLUMN_COUNT + sum(row[_FRAMESET_COLUMN] != "-" for row in rows)


class Conll2012Writer(Writer):
    """Writes CoNLL-2012, with `#begin document` and `#end document` around each document."""

    supported_layers = ("tags", "constituents")

    def __init__(self, name: str, layout: str | None = None) -> None:
        super().__init__(name, layout)
        self._open_document: str | None = None

    def _render(self, sentence: Sentence) -> str:
        record = self._get_source_record(sentence)
        frames = index_frames_by_word(sentence)
        original_rows = record.rows if record else [_BLANK_ROW] * len(sentence)
        original_lemmas, original_framesets, word_senses, speakers, entities = zip(
            *(row[_LEMMA_COLUMN:_FIRST_ARGUMENT_COLUMN] for row in original_rows), strict=True
        )
        # Clear the lemmas of the original predicates, except those that belong to a word sense.
        lemmas = [
            "-" if frameset != "-" and word_sense == "-" else lemma
            for lemma, frameset, word_sense in zip(
                original_lemmas, original_framesets, word_senses, strict=True
            )
        ]
        framesets = ["-"] * len(sentence)
        for index, frame in frames.items():
            stem, _, sense_number = get_roleset(frame, sentence).rpartition(".")
            lemmas[index] = stem or "-"
            framesets[index] = sense_number
        rows = zip(
            *document_tables.render_shared_columns(sentence, record, part_number=0),
            *(lemmas, framesets, word_senses, speakers, entities),
            *brackets.render_role_columns(sentence),
            [row[-1] for row in original_rows],
            strict=True,
        )
        text = join_rows(rows, " ")
        if record:
            return self.finish() + record.add_comments(text)
        document = document_tables.get_document_id(sentence)
        if document != self._open_document:
            text = f"{self.finish()}#begin document ({document}); part 000\n{text}"
            self._open_document = document
        return f"{text}\n"

    def finish(self) -> str:
        if not self._open_document:
            return ""
        self._open_document = None
        return "#end document\n"


class Conll2012(document_tables.DocumentTableFormat):
    """CoNLL-2012. A word is a predicate if it has a frameset."""

    name = "conll2012"
    writer_class = Conll2012Writer
    suffixes = (".conll", ".gold_conll")

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        tables = document_tables.split_sample_tables(sample)
        return score_table_layout(tables, _is_valid_row, _get_expected_width)

    def _parse_frames(self, table: Table) -> list[Frame]:
        table.require_columns(_FIXED_COLUMN_COUNT)
        predicate_indices = [i for i, row in enumerate(table.rows) if row[_FRAMESET_COLUMN] != "-"]
        columns = table.get_argument_columns(
            _FIRST_ARGUMENT_COLUMN, len(predicate_indices), blank_cells=("*",), trailing_count=1
        )
        frames = []
        for index, cells in zip(predicate_indices, columns, strict=True):
            row = table.rows[index]
            lemma, frameset = row[_LEMMA_COLUMN], row[_FRAMESET_COLUMN]
            is_complete = lemma == "-" or ROLESET.fullmatch(frameset)
            sense = frameset if is_complete else f"{lemma}.{frameset}"
            frames.append(brackets.parse_frame(index, sense, None, cells))
        return frames

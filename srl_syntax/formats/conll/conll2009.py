"""CoNLL-2009.

ID FORM LEMMA PLEMMA POS PPOS FEAT PFEAT HEAD PHEAD DEPREL PDEPREL FILLPRED PRED APRED...
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from srl_syntax.data import Frame, Sentence, Syntax
from srl_syntax.formats.base import ReadOptions, score_table_layout
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    get_roleset,
    index_frames_by_word,
    is_number,
    none_if_blank,
)
from srl_syntax.formats.conll import dependency_tables
from srl_syntax.formats.conll.dependency_tables import ColumnIndices, LayerOrigins
from srl_syntax.formats.conll.head_columns import parse_roles

_FILLPRED_COLUMN = 12
_PRED_COLUMN = 13
_FIXED_COLUMN_COUNT = 14
_BLANK_CELLS = ("_", "-")
_GOLD_COLUMNS = ColumnIndices(words=1, lemmas=2, tags=4, heads=8, relations=10)
_PREDICTED_COLUMNS = ColumnIndices(words=1, lemmas=3, tags=5, heads=9, relations=11)


def _get_sense(row: RowCells) -> str | None:
    if len(row) > _PRED_COLUMN and row[_PRED_COLUMN] not in _BLANK_CELLS:
        return row[_PRED_COLUMN]
    return None


def _is_head_cell(cell: str) -> bool:
    return cell == "_" or is_number(cell)


def _is_valid_row(row: RowCells) -> bool:
    return (
        len(row) > _FILLPRED_COLUMN
        and is_number(row[0])
        and _is_head_cell(row[_GOLD_COLUMNS.heads])
        and _is_head_cell(row[_PREDICTED_COLUMNS.heads])
        and row[_FILLPRED_COLUMN] in ("Y", *_BLANK_CELLS)
    )


def _get_expected_width(rows: Sequence[RowCells]) -> int:
    return _FIXED_COLUMN_COUNT + sum(row[_FILLPRED_COLUMN] == "Y" for row in rows)


def _select_origin(table: Table, predicted_column: int, requested: Syntax | None) -> Syntax:
    """Return `requested`. By default return `predicted`, unless `predicted_column` is blank."""
    if requested is not None:
        return requested
    return "predicted" if none_if_blank(table.get_column(predicted_column)) else "gold"


def _get_columns(origin: Syntax | None) -> ColumnIndices:
    return _PREDICTED_COLUMNS if origin == "predicted" else _GOLD_COLUMNS


class Conll2009Writer(dependency_tables.DependencyTableWriter):
    """Writes CoNLL-2009, with predicted layers in the P-columns and all others in the gold ones."""

    fixed_column_count = _FIXED_COLUMN_COUNT
    allows_multiple_roles = True

    def _get_default_columns(self, layer: str, origin: Syntax | None) -> Sequence[ColumnIndices]:
        return (_get_columns(origin),)

    def _render_predicate_columns(self, sentence: Sentence) -> Mapping[int, Sequence[str]]:
        predicate_flags = ["_"] * len(sentence)
        senses = ["_"] * len(sentence)
        is_blind = not any(frame.sense or frame.arguments for frame in sentence.frames)
        for index, frame in index_frames_by_word(sentence).items():
            predicate_flags[index] = "Y"
            if not is_blind:
                senses[index] = get_roleset(frame, sentence)
        return {_FILLPRED_COLUMN: predicate_flags, _PRED_COLUMN: senses}


class Conll2009(dependency_tables.DependencyTableFormat):
    """CoNLL-2009. By default the P-columns are read, or the gold column where one is blank."""

    name = "conll2009"
    writer_class = Conll2009Writer
    min_column_count = _FILLPRED_COLUMN + 1

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        tables = dependency_tables.split_sample_tables(sample)
        return score_table_layout(tables, _is_valid_row, _get_expected_width)

    def _select_columns(
        self, table: Table, options: ReadOptions
    ) -> tuple[ColumnIndices, LayerOrigins]:
        predicted = _PREDICTED_COLUMNS
        origins = {
            "dependencies": _select_origin(table, predicted.heads, options.syntax),
            "lemmas": _select_origin(table, predicted.lemmas, options.lemmas or options.syntax),
            "tags": _select_origin(table, predicted.tags, options.tags or options.syntax),
        }
        columns = _get_columns(origins["dependencies"])._replace(
            lemmas=_get_columns(origins["lemmas"]).lemmas, tags=_get_columns(origins["tags"]).tags
        )
        return columns, origins

    def _parse_frames(self, table: Table) -> list[Frame]:
        senses = [_get_sense(row) for row in table.rows]
        predicate_indices = [index for index, sense in enumerate(senses) if sense]
        if not predicate_indices and all(
            cell in _BLANK_CELLS for row in table.rows for cell in row[_PRED_COLUMN:]
        ):
            # A blind test file marks the predicates, but has no senses or roles.
            return [
                Frame(index) for index, row in enumerate(table.rows) if row[_FILLPRED_COLUMN] == "Y"
            ]
        columns = table.get_argument_columns(
            _FIXED_COLUMN_COUNT, len(predicate_indices), _BLANK_CELLS
        )
        frames = []
        for index, cells in zip(predicate_indices, columns, strict=True):
            arguments = parse_roles(cells, _BLANK_CELLS, allow_multiple_roles=True)
            frames.append(Frame(index, senses[index], tuple(arguments)))
        return frames

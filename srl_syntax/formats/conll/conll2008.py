"""CoNLL-2008: ID FORM LEMMA GPOS PPOS SPLIT_FORM SPLIT_LEMMA PPOSS HEAD DEPREL PRED ARG..."""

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

_PRED_COLUMN = 10
_FIXED_COLUMN_COUNT = 11
# The rows of a test file end before HEAD, or before PRED.
_MIN_COLUMN_COUNT = 8
_UNSPLIT_COLUMNS = ColumnIndices(words=1, lemmas=2, tags=4, heads=8, relations=9)
# The tokens are the split forms: a hyphenated word has several rows.
_SPLIT_COLUMNS = ColumnIndices(words=5, lemmas=6, tags=7, heads=8, relations=9)
_GOLD_TAG_COLUMNS = _SPLIT_COLUMNS._replace(tags=3)


def _is_valid_row(row: RowCells) -> bool:
    if len(row) < _MIN_COLUMN_COUNT or not is_number(row[0]):
        return False
    head, relation = [*row[8:10], "_", "_"][:2]
    # Without a tree, only the repeated form distinguishes this format from CoNLL-U.
    if head == relation == "_":
        return row[5] == row[1] and (len(row) > _PRED_COLUMN or not is_number(row[6]))
    return is_number(head) and relation != "_" and not is_number(relation)


def _get_expected_width(rows: Sequence[RowCells]) -> int:
    predicate_count = sum(len(row) <= _PRED_COLUMN or row[_PRED_COLUMN] != "_" for row in rows)
    return _FIXED_COLUMN_COUNT + predicate_count


class Conll2008Writer(dependency_tables.DependencyTableWriter):
    """Writes CoNLL-2008, which has one tree and allows one role per predicate and word."""

    fixed_column_count = _FIXED_COLUMN_COUNT
    allows_multiple_roles = False

    def _get_default_columns(self, layer: str, origin: Syntax | None) -> Sequence[ColumnIndices]:
        if layer == "tags" and origin != "predicted":
            return (_GOLD_TAG_COLUMNS,)
        return (_UNSPLIT_COLUMNS, _SPLIT_COLUMNS)

    def _render(self, sentence: Sentence) -> str:
        if sentence.get_origin("dependencies") == "predicted":
            self.warning_counts["predicted trees, which conll2008 cannot tell from gold ones"] += 1
        return super()._render(sentence)

    def _render_predicate_columns(self, sentence: Sentence) -> Mapping[int, Sequence[str]]:
        senses = ["_"] * len(sentence)
        for index, frame in index_frames_by_word(sentence).items():
            senses[index] = get_roleset(frame, sentence)
        return {_PRED_COLUMN: senses}


class Conll2008(dependency_tables.DependencyTableFormat):
    """CoNLL-2008. Trees are gold. Tags are PPOSS, unless that is blank or gold is requested."""

    name = "conll2008"
    writer_class = Conll2008Writer
    min_column_count = _MIN_COLUMN_COUNT

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        tables = dependency_tables.split_sample_tables(sample)
        return score_table_layout(tables, _is_valid_row, _get_expected_width)

    def _is_annotated(self, table: Table) -> bool:
        return any(len(row) > _PRED_COLUMN for row in table.rows)

    def _normalize_rows(self, table: Table) -> None:
        if self._is_annotated(table):
            table.require_columns(_FIXED_COLUMN_COUNT)
            return
        for row in table.rows:
            row += ["_"] * (_FIXED_COLUMN_COUNT - len(row))

    def _select_columns(
        self, table: Table, options: ReadOptions
    ) -> tuple[ColumnIndices, LayerOrigins]:
        # The shared task's lemmas come from its tagger. A file without PPOSS has another source.
        has_predicted_tags = bool(none_if_blank(table.get_column(_SPLIT_COLUMNS.tags)))
        use_gold_tags = options.is_gold_requested("tags") or not has_predicted_tags
        origins: LayerOrigins = {
            "dependencies": "gold",
            "tags": "gold" if use_gold_tags else "predicted",
            "lemmas": "predicted" if has_predicted_tags else None,
        }
        return _GOLD_TAG_COLUMNS if use_gold_tags else _SPLIT_COLUMNS, origins

    def _parse_frames(self, table: Table) -> list[Frame]:
        senses = table.get_column(_PRED_COLUMN)
        predicate_indices = [index for index, sense in enumerate(senses) if sense != "_"]
        columns = table.get_argument_columns(
            _FIXED_COLUMN_COUNT, len(predicate_indices), blank_cells=("_",)
        )
        frames = []
        for index, cells in zip(predicate_indices, columns, strict=True):
            arguments = parse_roles(cells, blank_cells=("_",), allow_multiple_roles=False)
            frames.append(Frame(index, senses[index], tuple(arguments)))
        return frames

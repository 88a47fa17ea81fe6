"""The meaning of each column of a BIO table: named by the user, or inferred from a sample."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from srl_syntax.data import bio
from srl_syntax.errors import InputError
from srl_syntax.formats.blocks import RowCells
from srl_syntax.formats.conll.brackets import is_bracket_cell
from srl_syntax.formats.conll.conll2005 import COLUMN_NAMES
from srl_syntax.formats.predicates import ROLESET, SENSE_NUMBER, is_propbank_label

ROLES = "roles"
BLANK_CELLS = ("-", "_", "")
# The spellings of a predicate indicator column, as (false, true).
_INDICATORS = (("0", "1"), ("N", "Y"), ("False", "True"), ("false", "true"), ("FALSE", "TRUE"))
TRUE_CELLS = tuple(true for _, true in _INDICATORS)
_NUMERIC_CELL = re.compile(r"\d[\d.E+-]*")
_POS_TAG = re.compile(r"[A-Z$-]*[A-Z][A-Z0-9$-]*|\W+")
_FRAME_NAME = re.compile(r"[A-Z][A-Z_-]+")

Rows = Sequence[RowCells]


@dataclass(frozen=True)
class Schema:
    """The names of the columns before and after the role columns, whose number varies."""

    leading: tuple[str, ...]
    trailing: tuple[str, ...] = ()

    @classmethod
    def from_names(cls, names: Sequence[str]) -> "Schema":
        """Build a schema from the `columns` option. Without `roles`, the role columns are last."""
        choices = (*COLUMN_NAMES, ROLES)
        unique_names = [name for name in names if name != "other"]
        if "word" not in names or len(set(unique_names) & set(choices)) < len(unique_names):
            raise InputError(
                f"columns must have word, and each of {', '.join(choices)} at most once "
                f"(other may repeat), got {','.join(names)}"
            )
        index = names.index(ROLES) if ROLES in names else len(names)
        return cls(tuple(names[:index]), tuple(names[index + 1 :]))

    @property
    def names(self) -> tuple[str, ...]:
        return self.leading + self.trailing

    @property
    def has_predicate_column(self) -> bool:
        return "target" in self.names or "sense" in self.names

    def get_role_cells(self, row: RowCells) -> RowCells:
        """Return the cells of `row` that are in role columns."""
        return row[len(self.leading) : len(row) - len(self.trailing)]

    def get_fixed_cells(self, row: RowCells) -> RowCells:
        """Return the cells of `row` that `names` describes."""
        return row[: len(self.leading)] + row[len(row) - len(self.trailing) :]


DEFAULT_SCHEMA = Schema(("word", "target"))
WORD_SCHEMA = Schema(("word",))


def is_conll2005_layout(names: Sequence[str]) -> bool:
    """Whether `names` may describe another file: `score` reads both with one `columns` option."""
    return "target" in names and ROLES not in names


def is_role_cell(cell: str) -> bool:
    """Whether `cell` is blank or a BIO tag."""
    return cell in BLANK_CELLS or bio.is_tag(cell)


def is_srl_tag(cell: str) -> bool:
    """Whether `cell` tags a predicate or a PropBank role, and not a chunk or a named entity."""
    return bio.is_tag(cell) and is_propbank_label(cell[2:])


def find_marked_indices(cells: Sequence[str]) -> list[int]:
    """Return the indices of the predicates in a column of targets, senses or indicators."""
    values = set(cells)
    false_cells = [pair[0] for pair in _INDICATORS if values <= set(pair)]
    unmarked = (*BLANK_CELLS, "O", *false_cells)
    return [index for index, cell in enumerate(cells) if cell not in unmarked]


def _get_fraction(cells: Sequence[str], test: Callable[[str], object]) -> float:
    """Return the fraction of `cells` that satisfy `test`, or 0 if there are none."""
    return sum(bool(test(cell)) for cell in cells) / len(cells) if cells else 0.0


def _get_cells(tables: Sequence[Rows], index: int) -> list[str]:
    """Return column `index` of all `tables`, with an empty cell for a row that is too short."""
    return [row[index] if index < len(row) else "" for rows in tables for row in rows]


def _is_bio_column(cells: Sequence[str]) -> bool:
    return _get_fraction([cell for cell in cells if cell not in BLANK_CELLS], bio.is_tag) > 0.5


def _count_leading_columns(tables: Sequence[Rows], trailing_count: int) -> int:
    """Return the number of columns before the first role column."""
    widths = [max(map(len, rows)) - trailing_count for rows in tables]
    columns = [_get_cells(tables, index) for index in range(min(widths))]
    count = 1
    for index, cells in enumerate(columns):
        if not _is_bio_column(cells):
            count = index + 1
    # Chunks and named entities are BIO tags too, and may precede the roles.
    has_roles = any(is_srl_tag(cell) for rows in tables for row in rows for cell in row[count:])
    while has_roles and count < len(columns):
        labels = set(columns[count]) - {"O", *BLANK_CELLS}
        if not labels or any(map(is_srl_tag, labels)):
            break
        count += 1
    return count


def _is_identifier_column(tables: Sequence[Rows], index: int) -> bool:
    """Whether the column holds numbers, or one value a sentence, such as a document's name."""
    if all(map(_NUMERIC_CELL.fullmatch, _get_cells(tables, index))):
        return True
    value_counts = [len(set(_get_cells([rows], index))) for rows in tables if len(rows) > 1]
    return set(value_counts) == {1}


def _is_predicate_column(tables: Sequence[Rows], index: int, fixed_count: int) -> bool:
    """Whether the column marks one word for each role column, in most sentences that have any."""
    if _is_bio_column(_get_cells(tables, index)):
        return False
    matches = [
        len(find_marked_indices(_get_cells([rows], index))) == len(rows[0]) - fixed_count
        for rows in tables
        if any(cell not in ("O", *BLANK_CELLS) for row in rows for cell in row[fixed_count:])
    ]
    return 2 * sum(matches) > len(matches)


def _is_sense_column(cells: Sequence[str], words: Sequence[str]) -> bool:
    """Whether each marked cell is a sense number, a roleset or a frame name such as `EAT_BITE`."""
    indices = find_marked_indices(cells)
    return bool(indices) and all(
        cells[index] not in (words[index], *TRUE_CELLS)
        and any(pattern.fullmatch(cells[index]) for pattern in (SENSE_NUMBER, ROLESET, _FRAME_NAME))
        for index in indices
    )


def _infer_layer(cells: Sequence[str], words: Sequence[str]) -> str:
    """Return `lemma`, `tag` or `other` for a column that has a value on each row."""
    pairs = zip(cells, words, strict=True)
    if sum(cell[:2].lower() == word[:2].lower() for cell, word in pairs) > 0.6 * len(words):
        return "lemma"
    is_tag_column = _get_fraction(cells, _POS_TAG.fullmatch) > 0.75 and any(map(str.isupper, cells))
    return "tag" if is_tag_column and not all(map(is_role_cell, cells)) else "other"


def select_schema(tables: Sequence[Rows], names: Sequence[str] | None) -> Schema:
    """Return the schema of `names`, unless there are none or they cannot describe `tables`."""
    inferred = infer_schema(tables)
    if not names:
        return inferred
    is_default = inferred in (DEFAULT_SCHEMA, WORD_SCHEMA) and len(names) != len(inferred.names)
    return inferred if is_default and is_conll2005_layout(names) else Schema.from_names(names)


def infer_schema(tables: Sequence[Rows]) -> Schema:
    """Infer the columns from the first sentences of a file, each a non-empty list of rows."""
    # SENNA writes the parse after the roles.
    has_parse = all(len(row) > 2 and is_bracket_cell(row[-1]) for rows in tables for row in rows)
    trailing = ("parse",) if has_parse else ()
    leading_count = _count_leading_columns(tables, len(trailing))
    fixed_count = leading_count + len(trailing)
    predicate_indices = [
        index
        for index in range(1, leading_count)
        if _is_predicate_column(tables, index, fixed_count)
    ]
    last_cells = _get_cells(tables, leading_count - 1)
    if not predicate_indices and _get_fraction(last_cells, BLANK_CELLS.__contains__) > 0.25:
        # The sample has no predicate, or has a miscount that reading will report with its line.
        predicate_indices = [leading_count - 1] if leading_count > 1 else []
    word_candidates = range(predicate_indices[-1] if predicate_indices else leading_count)
    word_index = next((i for i in word_candidates if not _is_identifier_column(tables, i)), 0)

    names = ["other"] * leading_count
    names[word_index] = "word"
    words = _get_cells(tables, word_index)
    # Right to left, since any column of a one-word sentence marks as many words as it has roles.
    for index in reversed(range(word_index + 1, leading_count)):
        cells = _get_cells(tables, index)
        if index not in predicate_indices:
            name = _infer_layer(cells, words)
        elif leading_count > len(DEFAULT_SCHEMA.leading) and _is_sense_column(cells, words):
            name = "sense"
        else:
            name = "target"
        if name not in names:
            names[index] = name
    return Schema(tuple(names), trailing)

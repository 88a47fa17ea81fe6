"""CoNLL-2005: any column-wise concatenation of the task's word, syntax and proposition files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from srl_syntax.data import Frame, Sentence, Source
from srl_syntax.errors import InputError, WordError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    index_frames_by_word,
    is_number,
    join_rows,
    none_if_blank,
    read_blocks,
    split_on_spaces,
)
from srl_syntax.formats.conll import brackets
from srl_syntax.formats.predicates import SENSE_NUMBER, remove_duplicated_marks

COLUMN_NAMES = ("word", "lemma", "tag", "parse", "entity", "sense", "target", "other")
LAYER_COLUMNS = {"lemmas": "lemma", "tags": "tag", "constituents": "parse"}
_DEFAULT_COLUMNS = ("word", "tag", "parse", "entity", "sense", "target")
# A signature describes the fixed columns after the first: `*` for a bracket cell, else `.`.
_COLUMNS_BY_SIGNATURE = {
    "": ("target",),
    ".": ("word", "target"),
    ".*.": ("word", "tag", "parse", "target"),
    ".**.": ("word", "tag", "parse", "entity", "target"),
    ".*..": ("word", "tag", "parse", "sense", "target"),
    ".**..": _DEFAULT_COLUMNS,
    ".*...": _DEFAULT_COLUMNS,
    # The shared task's example file: chunks and clauses come before the full parse.
    ".****..": ("word", "tag", "other", "other", "parse", "entity", "sense", "target"),
}
_COLUMNS_HINT = f"name the columns with the `columns` option, from: {', '.join(COLUMN_NAMES)}"


class _Conll2005Record(NamedTuple):
    """A sentence's original rows, and the names of the fixed columns before the role columns."""

    column_names: Sequence[str]
    rows: Sequence[RowCells]


def _count_fixed_columns(rows: Sequence[RowCells]) -> int:
    """Return the number of columns before the roles. The last, the target, has no brackets."""
    widths = []
    for row in rows:
        width = len(row)
        while width and ("*" in row[width - 1] or brackets.is_span_cell(row[width - 1])):
            width -= 1
        widths.append(width)
    return max(widths, key=widths.count)


def _infer_columns(rows: Sequence[RowCells]) -> Sequence[str]:
    """Return the names of the fixed columns, inferred from which of them contain brackets."""
    width = _count_fixed_columns(rows)
    row = next(row for row in rows if len(row) >= width)
    signature = "".join("*" if brackets.is_span_cell(cell) else "." for cell in row[1:width])
    if signature not in _COLUMNS_BY_SIGNATURE:
        raise InputError(f"cannot identify the {width} columns before the roles; {_COLUMNS_HINT}")
    return _COLUMNS_BY_SIGNATURE[signature]


def _validate_inferred_senses(senses: Sequence[str], targets: Sequence[str]) -> None:
    """Raise a `WordError` if the column that was inferred to be `senses` contains other data."""
    for index, (sense, target) in enumerate(zip(senses, targets, strict=True)):
        lacks_predicate = target == "-" and sense != "-" and not is_number(sense)
        if lacks_predicate or (
            SENSE_NUMBER.fullmatch(target.partition(".")[2]) and sense.isalpha()
        ):
            raise WordError(index, f"expected a sense, got {sense!r}; {_COLUMNS_HINT}")


def _validate_column_names(column_names: Sequence[str]) -> None:
    """Raise an `InputError` if `target` is missing, or a name is unknown or repeated."""
    names = [name for name in column_names if name != "other"]
    if "target" not in names or len(set(names) & set(COLUMN_NAMES)) < len(names):
        raise InputError(
            f"columns must have a target, and each at most once: {', '.join(COLUMN_NAMES)}; "
            f"got {list(column_names)}"
        )


def _render_sense(frame: Frame, target: str) -> str:
    """Return the sense number if `target` is the stem of the sense, and else the full sense."""
    if frame.sense is None:
        return "-"
    sense_number = frame.sense.removeprefix(f"{target}.")
    return sense_number if SENSE_NUMBER.fullmatch(sense_number) else frame.sense


class Conll2005Writer(Writer):
    """Writes CoNLL-2005. A sentence that was read from this format keeps its columns."""

    supported_layers = ("tags", "constituents")

    def _supports_layer(self, layer: str, sentence: Sentence) -> bool:
        if record := self._get_source_record(sentence):
            return LAYER_COLUMNS.get(layer) in record.column_names
        return super()._supports_layer(layer, sentence)

    def _render(self, sentence: Sentence) -> str:
        length = len(sentence)
        frames = index_frames_by_word(sentence)
        record = self._get_source_record(sentence)
        columns: list[Sequence[str]]
        if record:
            names = record.column_names
            columns = list(zip(*(row[: len(names)] for row in record.rows), strict=True))
        else:
            names = _DEFAULT_COLUMNS if sentence.has_words else ("target",)
            columns = [["*" if name == "entity" else "-"] * length for name in names]
        original_columns = dict(zip(names, columns, strict=True))

        targets = ["-"] * length
        senses = ["-"] * length
        for index, frame in frames.items():
            # srl-eval.pl pairs predicates only if their targets are equal, so keep the original.
            target = original_columns["target"][index]
            if target == "-":
                target = frame.label or frame.stem or sentence.words[index]
            targets[index] = "_" if target == "-" else target
            senses[index] = _render_sense(frame, target)
        original_bits = original_columns.get("parse") if record else None
        new_columns = {
            "word": sentence.words,
            "lemma": sentence.lemmas,
            "tag": sentence.tags,
            "parse": brackets.render_tree_column(sentence, original_bits),
            "sense": senses,
            "target": targets,
        }
        if "sense" not in names:
            self._count_dropped_senses(sentence)
        columns = [
            new_columns.get(name) or cells for name, cells in zip(names, columns, strict=True)
        ]
        rows = zip(*columns, *brackets.render_role_columns(sentence), strict=True)
        return join_rows(rows, " ") + "\n"


class Conll2005(Format):
    """CoNLL-2005, including `.props` files, the input of srl-eval.pl, which has no words.

    The format has no comment lines.
    """

    name = "conll2005"
    writer_class = Conll2005Writer
    suffixes = (".conll",)

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        rows = [split_on_spaces(line) for block in sample for _, line in block]
        # SENNA's BIO tables end in a column of parse bits too.
        if any("S-V" in row[1:] or "B-V" in row[1:] for row in rows):
            return 0.0
        # A list in prose may end its lines in `(A1)`, but it has no predicate.
        has_predicate = any(cell in ("(V)", "(V*)") for row in rows for cell in row)
        is_role_cell = brackets.is_span_cell if has_predicate else brackets.is_bracket_cell
        valid_row_count = sum(
            (row[-1] == "-" or is_role_cell(row[-1])) and not (len(row) > 2 and is_number(row[2]))
            for row in rows
        )
        # The factor gives precedence to any format with fixed columns that matches equally well.
        return 0.9 * valid_row_count / len(rows)

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        column_names = options.columns
        if column_names is not None:
            _validate_column_names(column_names)
        for block in read_blocks(path):
            table = Table.from_block(path, block, split_on_spaces)
            with table.add_error_location():
                column_names = column_names or _infer_columns(table.rows)
                sentence = self._parse_sentence(table, column_names, options)
            yield sentence

    def _parse_sentence(
        self, table: Table, column_names: Sequence[str], options: ReadOptions
    ) -> Sentence:
        table.require_columns(len(column_names))
        columns = {name: table.get_column(index) for index, name in enumerate(column_names)}
        blank_column = ("-",) * len(table.rows)
        brackets.reject_skeleton(columns.get("word", blank_column))
        targets = columns["target"]
        senses = columns.get("sense", blank_column)
        if options.columns is None:
            _validate_inferred_senses(senses, targets)
        predicate_indices = [index for index, target in enumerate(targets) if target != "-"]
        role_columns = table.get_argument_columns(
            len(column_names), len(predicate_indices), blank_cells=("*",)
        )
        frames = []
        for index, cells in zip(predicate_indices, role_columns, strict=True):
            target, sense = targets[index], senses[index]
            if SENSE_NUMBER.fullmatch(sense):
                sense = f"{target}.{sense}"
            frames.append(
                brackets.parse_frame(index, None if sense == "-" else sense, target, cells)
            )
        tags = none_if_blank(columns.get("tag", blank_column), "-")
        parse_bits = columns.get("parse", blank_column)
        record = _Conll2005Record(column_names, table.rows)
        has_words = "word" in column_names
        return Sentence(
            words=columns.get("word", ("_",) * len(table.rows)),
            frames=remove_duplicated_marks(frames),
            lemmas=none_if_blank(columns.get("lemma", blank_column), "-"),
            tags=tags,
            constituents=brackets.parse_tree(parse_bits, tags, options.declared_syntax),
            source=Source(self.name, str(table.path), table.line_numbers[0], record, has_words),
        )

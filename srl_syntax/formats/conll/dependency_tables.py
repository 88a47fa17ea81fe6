"""Base classes of CoNLL-2008 and CoNLL-2009.

Both have numbered rows, gold and predicted columns, and roles on head words.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from srl_syntax.data import Frame, Sentence, Source, Syntax
from srl_syntax.data.sentence import WORD_LAYERS
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    join_rows,
    none_if_blank,
    parse_dependencies,
    read_blocks,
    split_on_spaces,
    split_on_tabs,
)
from srl_syntax.formats.conll import head_columns


class ColumnIndices(NamedTuple):
    """The zero-based column index of each layer of a sentence."""

    words: int
    lemmas: int
    tags: int
    heads: int
    relations: int


# Whether `lemmas`, `tags` and `dependencies` are gold or predicted.
LayerOrigins = Mapping[str, Syntax | None]
# The layer that each field of `ColumnIndices` belongs to.
_FIELD_LAYERS = ("words", "lemmas", "tags", "dependencies", "dependencies")


class DependencyTableRecord(NamedTuple):
    """A sentence's original lines, with the columns that were read and their origins."""

    comments: Sequence[str]
    rows: Sequence[RowCells]
    columns: ColumnIndices
    origins: LayerOrigins


def split_row(line: str) -> RowCells:
    """Split `line` on tabs or, if it has too few, on spaces, which the official scorers accept."""
    cells = split_on_tabs(line)
    return cells if len(cells) > 10 and "" not in cells else split_on_spaces(line)


def split_sample_tables(sample: Sequence[Block]) -> list[list[RowCells]]:
    """Return the rows of each block in `sample`, without comments."""
    return [[split_row(line) for _, line in block if line[0] != "#"] for block in sample]


class DependencyTableWriter(Writer):
    """Writes the words, syntax and roles. A subclass selects the columns and writes the predicates.

    Attributes:
        fixed_column_count: The number of columns before the argument columns.
        allows_multiple_roles: Whether a cell may contain several roles, as in `ACT|PAT`.
    """

    supported_layers = ("lemmas", "tags", "dependencies")
    fixed_column_count: ClassVar[int]
    allows_multiple_roles: ClassVar[bool]

    @abstractmethod
    def _get_default_columns(self, layer: str, origin: Syntax | None) -> Sequence[ColumnIndices]:
        """Return the columns for a `layer` that comes from another file or from a parser."""

    @abstractmethod
    def _render_predicate_columns(self, sentence: Sentence) -> Mapping[int, Sequence[str]]:
        """Return the cells of the columns that mark predicates and senses, by column index."""

    def _get_output_columns(self, layer: str, sentence: Sentence) -> Sequence[ColumnIndices]:
        """Return the columns to write `layer` to.

        These are the columns that it was read from, unless its origin has changed: a predicted
        layer must not overwrite a gold column, nor the reverse.
        """
        record = self._get_source_record(sentence)
        origin = None if layer == "words" else sentence.get_origin(layer)
        if record and origin in (None, record.origins.get(layer)):
            return [record.columns]
        return self._get_default_columns(layer, origin)

    def _render(self, sentence: Sentence) -> str:
        length = len(sentence)
        record = self._get_source_record(sentence)
        rows = record.rows if record else [[str(word_id)] for word_id in range(1, length + 1)]
        padding = ["_"] * self.fixed_column_count
        padded_rows = ([*row, *padding][: self.fixed_column_count] for row in rows)
        columns: list[Sequence[str]] = list(zip(*padded_rows, strict=True))
        heads, relations = head_columns.render_dependency_columns(sentence)
        fields = (sentence.words, sentence.lemmas, sentence.tags, heads, relations)
        for field_index, cells in enumerate(fields):
            if not cells:
                continue
            for column_indices in self._get_output_columns(_FIELD_LAYERS[field_index], sentence):
                columns[column_indices[field_index]] = cells
        for column_index, cells in self._render_predicate_columns(sentence).items():
            columns[column_index] = cells
        for frame in sentence.frames:
            arguments = head_columns.get_head_arguments(frame)
            columns.append(head_columns.render_roles(arguments, length, self.allows_multiple_roles))
        comments = "".join(f"{line}\n" for line in record.comments) if record else ""
        return comments + join_rows(zip(*columns, strict=True), "\t") + "\n"


class DependencyTableFormat(Format):
    """Reads the words and the syntax. A subclass selects the columns and parses the frames."""

    min_column_count: ClassVar[int]

    @abstractmethod
    def _select_columns(
        self, table: Table, options: ReadOptions
    ) -> tuple[ColumnIndices, LayerOrigins]:
        """Return the columns of `table` to read, and whether each layer is gold or predicted."""

    @abstractmethod
    def _parse_frames(self, table: Table) -> list[Frame]:
        """Return the frames in the predicate and argument columns of `table`."""

    def _is_annotated(self, table: Table) -> bool:
        """Return whether `table`, before `_normalize_rows`, has a predicate column."""
        return True

    def _normalize_rows(self, table: Table) -> None:
        """Validate or pad the rows of `table` in place, so that all columns to be read exist."""

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        for block in read_blocks(path, id_column=0):
            comments = [line for _, line in block if line[0] == "#"]
            word_lines = [item for item in block if item[1][0] != "#"]
            table = Table.from_block(path, word_lines, split_row)
            if not table.rows:
                continue
            with table.add_error_location():
                table.require_columns(self.min_column_count)
                table.require_numbering(0)
                is_annotated = self._is_annotated(table)
                self._normalize_rows(table)
                columns, origins = self._select_columns(table, options)
                words, lemmas, tags, heads, relations = map(table.get_column, columns)
                record = DependencyTableRecord(comments, table.rows, columns, origins)
                sentence = Sentence(
                    words=words,
                    frames=tuple(self._parse_frames(table)),
                    lemmas=lemmas if lemmas == words else none_if_blank(lemmas),
                    tags=none_if_blank(tags),
                    dependencies=parse_dependencies(heads, relations, origins["dependencies"]),
                    style="dependency",
                    annotated=is_annotated,
                    source=Source(self.name, str(path), table.line_numbers[0], record),
                    origins={name: origins[name] for name in WORD_LAYERS},
                )
            yield sentence

"""Shared code of the column formats: sentences as blocks of lines, and lines as rows of cells."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from srl_syntax.common.files.reading import read_lines
from srl_syntax.data import MAX_WORDS, DependencyTree, Frame, Sentence, Syntax, bio
from srl_syntax.errors import FileError, InputError, WordError
from srl_syntax.formats.predicates import is_propbank_label
from srl_syntax.formats.spreadsheets import normalize_lines, unquote_cells

logger = logging.getLogger(__name__)

# Above `MAX_WORDS`, because comments, multiword ranges and empty nodes have lines too.
_MAX_BLOCK_LINES = 5 * MAX_WORDS
_MAX_TITLE_LINES = 6
_WORD_IDS = tuple(map(str, range(1, MAX_WORDS + 1)))
_ASCII_WHITESPACE = "\t\v\f\x1c\x1d\x1e\x1f"
_TABLE_START = re.compile(r"#|\s*\d+(-\d+)?(\t| +\S+ +\S+ .* _ )")
_SPACES = re.compile(r"[ \t]+")

RowCells = list[str]
# The (line number, line) pairs between two blank lines.
Block = list[tuple[int, str]]


def read_blocks(path: Path, id_column: int | None = None) -> Iterator[Block]:
    """Yield each run of non-blank lines in `path`, with their line numbers.

    Args:
        path: The file to read.
        id_column: The index of the column of word IDs, if the format has one. A blank line between
            consecutive IDs is inside a sentence, and is ignored. If `id_column` is 0, title lines
            above the table are skipped too.
    """
    lines = normalize_lines(read_lines(path), path)
    if id_column == 0:
        lines = _skip_title(lines, path)
    block: Block = []
    follows_blank_line = False
    for numbered_line in lines:
        line = numbered_line[1]
        if not line.strip(" \t"):
            follows_blank_line = True
            continue
        if (
            follows_blank_line
            and block
            and (id_column is None or not _has_next_word_id(block[-1][1], line, id_column))
        ):
            yield block
            block = []
        block.append(numbered_line)
        follows_blank_line = False
        if len(block) > _MAX_BLOCK_LINES:
            message = f"no blank line ends this sentence within the limit of {MAX_WORDS:,} words"
            raise FileError(path, block[0][0], message)
    if block:
        yield block


def _has_next_word_id(previous_line: str, line: str, id_column: int) -> bool:
    """Return whether the word ID of `line` is that of `previous_line` plus 1."""
    previous_id, word_id = (
        "".join(row.split(None, id_column + 1)[id_column : id_column + 1])
        for row in (previous_line, line)
    )
    return (
        is_number(previous_id)
        and is_number(word_id)
        and int(word_id) == int(previous_id) + 1
        and line[0] != "#"
    )


def _skip_title(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[tuple[int, str]]:
    """Return `lines` from the first comment or word row on, and log each line that is skipped."""
    first_lines = list(islice(lines, _MAX_TITLE_LINES + 1))
    start = next((i for i, (_, line) in enumerate(first_lines) if _TABLE_START.match(line)), 0)
    for line_number, line in first_lines[:start]:
        if line.strip():
            logger.warning(
                "%s:%d: passed over, as a title or header: %.60r", path, line_number, line
            )
    return chain(first_lines[start:], lines)


def split_on_spaces(line: str) -> RowCells:
    """Split `line` on spaces and tabs.

    A no-break space is part of its word, unless the line has no other separator.
    """
    if line.isascii() or line.isprintable():
        return line.split() or [line]
    cells = _SPACES.split(line.strip(" \t"))
    if len(cells) > 1:
        return cells
    return line.split() or cells


def split_on_tabs(line: str) -> RowCells:
    """Split `line` on tabs. Trailing empty cells and spaces that pad a cell are removed."""
    cells = line.rstrip(" \t").split("\t")
    if " \t" in line or "\t " in line or line[0] == " ":
        return [cell.strip(" ") or cell for cell in cells]
    return cells


def is_number(cell: str) -> bool:
    """Return whether `cell` consists of 1 to 9 ASCII digits."""
    return cell.isascii() and cell.isdigit() and len(cell) < 10


@dataclass(frozen=True, slots=True)
class Table:
    """The word rows of one sentence.

    Attributes:
        path: The file that contains the sentence.
        line_numbers: The line number of each row.
        rows: The cells of each word.
    """

    path: Path
    line_numbers: Sequence[int]
    rows: Sequence[RowCells]

    @classmethod
    def from_block(cls, path: Path, block: Block, split_line: Callable[[str], RowCells]) -> "Table":
        """Build a table by applying `split_line` to each line of `block`."""
        line_numbers = [line_number for line_number, _ in block]
        return cls(path, line_numbers, [split_line(line) for _, line in block])

    def get_column(self, index: int) -> tuple[str, ...]:
        """Return the cell at `index` of each row."""
        return tuple(map(itemgetter(index), self.rows))

    @contextmanager
    def add_error_location(self) -> Iterator[None]:
        """Re-raise an `InputError` as a `FileError` at the line of its word, or the first line."""
        try:
            yield
        except FileError:
            raise
        except InputError as error:
            index = error.index if isinstance(error, WordError) else 0
            raise FileError(self.path, self.line_numbers[index], error) from None

    def require_columns(self, min_count: int) -> None:
        """Raise a `WordError` for the first row that has fewer than `min_count` cells."""
        if min(map(len, self.rows), default=min_count) >= min_count:
            return
        for index, row in enumerate(self.rows):
            if len(row) < min_count:
                raise WordError(index, f"{len(row)} columns, but at least {min_count} are needed")

    def get_words(self, word_column: int) -> tuple[str, ...]:
        """Return the column at index `word_column`. Raise a `WordError` if a cell is empty."""
        words = self.get_column(word_column)
        if "" in words:
            raise WordError(words.index(""), "the cell of the word is empty")
        return words

    def require_numbering(self, id_column: int) -> None:
        """Raise a `WordError` unless `id_column` is 1, 2, 3, ...

        This detects a missing row or a missing blank line.
        """
        word_ids = self.get_column(id_column)
        if word_ids == _WORD_IDS[: len(word_ids)]:
            return
        for index, word_id in enumerate(word_ids):
            if word_id != str(index + 1):
                raise WordError(index, f"expected word ID {index + 1}, got {word_id!r}")

    def get_argument_columns(
        self,
        first_column: int,
        predicate_count: int,
        blank_cells: Sequence[str],
        trailing_count: int = 0,
    ) -> list[tuple[str, ...]]:
        """Return one column per predicate. Raise a `WordError` for a row of another width.

        Args:
            first_column: The index of the first argument column.
            predicate_count: The expected number of argument columns.
            blank_cells: The values that mean "no role". A sentence without predicates may have
                one column of them.
            trailing_count: The number of other columns after the argument columns.
        """
        end_column = first_column + predicate_count
        if set(map(len, self.rows)) == {end_column + trailing_count}:
            columns = list(zip(*self.rows, strict=True))
            return list(map(validate_role_cells, columns[first_column:end_column]))
        for index, row in enumerate(self.rows):
            column_count = len(row) - first_column - trailing_count
            is_placeholder = (
                column_count == 1 and predicate_count == 0 and row[first_column] in blank_cells
            )
            if column_count != predicate_count and not is_placeholder:
                expected = _format_count(predicate_count, "predicate")
                actual = _format_count(column_count, "argument column")
                raise WordError(index, f"{expected}, but {actual}")
        return [self.get_column(index) for index in range(first_column, end_column)]


def validate_role_cells(cells: tuple[str, ...]) -> tuple[str, ...]:
    """Return `cells`, unless text follows a complete cell such as `_` or `B-A0` after a space.

    Other spaces are valid, since a custom role may have several words.
    """
    if " " not in "".join(cells):
        return cells
    for index, cell in enumerate(cells):
        first, _, rest = cell.partition(" ")
        label = first[2:] if bio.is_tag(first) else first
        if rest and (first in ("_", "-", "O") or is_propbank_label(label)):
            raise WordError(index, f"the role cell {cell!r:.60} has text after {first!r}")
    return cells


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def none_if_blank(cells: tuple[str, ...], blank: str = "_") -> tuple[str, ...] | None:
    """Return `cells`, or `None` if every cell equals `blank`."""
    return None if cells.count(blank) == len(cells) else cells


def parse_dependencies(
    heads: Sequence[str], relations: Sequence[str], syntax: Syntax | None
) -> DependencyTree | None:
    """Build a tree of origin `syntax` from two columns. Return `None` if all `heads` are `_`."""
    if heads.count("_") == len(heads):
        return None
    if not all(map(is_number, set(heads))):
        index, head = next((i, head) for i, head in enumerate(heads) if not is_number(head))
        raise WordError(index, f"the head {head!r} is not a word ID")
    return DependencyTree(tuple(map(int, heads)), tuple(relations), syntax)


def index_frames_by_word(sentence: Sentence) -> dict[int, Frame]:
    """Map each predicate's word index to its frame, for formats that mark a predicate on its row.

    Raises:
        InputError: If two frames have the same predicate word.
    """
    frames = {frame.index: frame for frame in sentence.frames}
    if len(frames) < len(sentence.frames):
        raise InputError("two frames on one word")
    return frames


def get_roleset(frame: Frame, sentence: Sentence) -> str:
    """Return the sense of `frame`, or PropBank's placeholder `lemma.XX` if it is unknown."""
    if frame.sense:
        return frame.sense
    lemma = frame.label or (sentence.lemmas or sentence.words)[frame.index]
    return "_".join(lemma.split()) + ".XX"


def join_rows(rows: Iterable[Sequence[str]], separator: str) -> str:
    """Return one line per row, with `separator` between the cells.

    Raises:
        InputError: If a cell would shift the columns, or would lose its quotes when it is read.
    """
    rows = list(rows)
    text = "".join([separator.join(row) + "\n" for row in rows])
    # The whole text is tested first, which is faster than testing each cell.
    has_extra_separator = text.count(separator) + text.count("\n") != sum(map(len, rows))
    if (
        has_extra_separator
        or "\r" in text
        or not all(map(all, rows))
        or (separator == " " and any(character in text for character in _ASCII_WHITESPACE))
    ):
        invalid_cell = _find_invalid_cell(rows, separator)
        raise InputError(f"the cell {invalid_cell!r}, which is empty or has white space")
    if '"' in text:
        for line in text.split("\n"):
            if '"' in line and unquote_cells(line) != line:
                raise InputError(f"the row {line!r:.60}, whose quotes read as a spreadsheet's")
    return text


def _find_invalid_cell(rows: Iterable[Sequence[str]], separator: str) -> str:
    """Return the first cell that is empty or contains a character that would split it."""
    forbidden_characters = f"\n\r{separator}"
    if separator == " ":
        forbidden_characters += _ASCII_WHITESPACE
    return next(
        cell
        for cell in chain.from_iterable(rows)
        if not cell or any(character in cell for character in forbidden_characters)
    )

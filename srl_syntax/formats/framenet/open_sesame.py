"""The tables that open-sesame reads and writes: a block of 15 columns for each frame.

They are CoNLL-2009's, with the sentence's number under FEAT, the lexical unit under FILLPRED, the
frame under PRED, and BIOS tags last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from more_itertools import consecutive_groups

from srl_syntax.data import Argument, Frame, Sentence, Source, bio
from srl_syntax.errors import WordError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer, score_table_layout
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    is_number,
    join_rows,
    none_if_blank,
    read_blocks,
    validate_role_cells,
)
from srl_syntax.formats.conll.dependency_tables import split_row, split_sample_tables

_WORD_COLUMN = 1
_LEMMA_COLUMN = 3
_TAG_COLUMN = 5
_SENTENCE_ID_COLUMN = 6
_LEXICAL_UNIT_COLUMN = 12
_FRAME_COLUMN = 13
_ROLE_COLUMN = 14
_COLUMN_COUNT = 15
# What open-sesame prints for an out-of-vocabulary word.
UNKNOWN_WORD = "unk"
# The suffix of a lexical unit, by the first letter of the POS tag.
_LEXICAL_UNIT_SUFFIXES = {"V": "v", "N": "n", "J": "a", "R": "adv", "I": "prep", "C": "num"}


def _is_valid_row(row: RowCells) -> bool:
    return (
        len(row) == _COLUMN_COUNT
        and is_number(row[0])
        and is_number(row[_SENTENCE_ID_COLUMN])
        and row[_LEXICAL_UNIT_COLUMN] != "Y"
        and bio.is_tag(row[_ROLE_COLUMN])
    )


def _read_tables(path: Path) -> Iterator[Table]:
    """Yield the non-empty tables of `path`, after checking their width and their word numbers."""
    for block in read_blocks(path, id_column=0):
        table = Table.from_block(path, [item for item in block if item[1][0] != "#"], split_row)
        with table.add_error_location():
            for index, row in enumerate(table.rows):
                if len(row) != _COLUMN_COUNT:
                    message = f"{len(row)} columns, but open-sesame has {_COLUMN_COUNT}"
                    raise WordError(index, message)
            table.require_numbering(0)
        if table.rows:
            yield table


def _get_sentence_key(table: Table) -> tuple[str, tuple[str, ...]]:
    """Return the sentence ID and the words, which all tables of one sentence share."""
    return table.rows[0][_SENTENCE_ID_COLUMN], table.get_column(_WORD_COLUMN)


def _parse_frame(table: Table) -> Frame | None:
    """Return the frame of `table`, or `None` if no word is a target."""
    target_indices = [
        index
        for index, row in enumerate(table.rows)
        if row[_LEXICAL_UNIT_COLUMN] != "_" or row[_FRAME_COLUMN] != "_"
    ]
    arguments = bio.decode_tags(validate_role_cells(table.get_column(_ROLE_COLUMN)))
    if not target_indices:
        if arguments:
            raise WordError(arguments[0].start, "a frame element, but no word has a frame")
        return None
    index = target_indices[0]
    runs = [list(run) for run in consecutive_groups(target_indices)]
    marks = [Argument("C-V" if run[0] > index else "V", run[0], run[-1] + 1) for run in runs]
    sense = table.rows[index][_FRAME_COLUMN]
    return Frame(index, None if sense == "_" else sense, tuple(arguments), tuple(marks))


def _encode_bios_tags(frame: Frame, length: int) -> list[str]:
    """Return `length` tags for the arguments of `frame`. `S-` marks an argument of one word."""
    arguments_by_start = {argument.start: argument for argument in frame.arguments}
    tags = []
    for index, tag in enumerate(bio.encode_frame(replace(frame, marks=()), length)):
        argument = arguments_by_start.get(index)
        if argument is not None and argument.end == index + 1:
            tags.append(f"S-{argument.role}")
        else:
            tags.append("O" if tag == "B-V" else tag)
    return tags


def _guess_lexical_unit(sentence: Sentence, index: int) -> str:
    """Return a lexical unit such as `eat.v`, from the lemma and the tag of the word at `index`."""
    tag_initial = sentence.tags[index][:1].upper() if sentence.tags else ""
    suffix = _LEXICAL_UNIT_SUFFIXES.get(tag_initial, "v")
    return f"{(sentence.lemmas or sentence.words)[index].lower()}.{suffix}"


class OpenSesameWriter(Writer):
    """Writes a table for each frame, or one table for a sentence that has no frame."""

    supported_layers = ("lemmas", "tags")

    def __init__(self, name: str, layout: str | None = None) -> None:
        super().__init__(name, layout)
        self._sentence_count = 0

    def _render(self, sentence: Sentence) -> str:
        # The rows that were read, by the index and the sense of their frame.
        original_tables = self._get_source_record(sentence) or {}
        rows = self._build_word_rows(sentence, next(iter(original_tables.values()), None))
        self._sentence_count += 1
        tables = []
        if not sentence.frames:
            tables.append([[*row, "_", "_", "O"] for row in rows])
        for frame in sentence.frames:
            if original_rows := original_tables.get((frame.index, frame.sense)):
                lexical_unit = original_rows[frame.index][_LEXICAL_UNIT_COLUMN]
            else:
                lexical_unit = _guess_lexical_unit(sentence, frame.index)
            mark_ranges = (range(max(mark.start, frame.index), mark.end) for mark in frame.marks)
            target_indices = {frame.index}.union(*mark_ranges)
            target_cells = (lexical_unit, frame.sense or "_")
            tags = _encode_bios_tags(frame, len(sentence))
            tables.append(
                [
                    [*row, *(target_cells if index in target_indices else ("_", "_")), tags[index]]
                    for index, row in enumerate(rows)
                ]
            )
        return "".join(join_rows(table, "\t") + "\n" for table in tables)

    def _build_word_rows(
        self, sentence: Sentence, original_rows: Sequence[RowCells] | None
    ) -> list[list[str]]:
        """Return each word's cells before the lexical unit, which are the same for all frames."""
        if original_rows is not None:
            rows = [list(row[:_LEXICAL_UNIT_COLUMN]) for row in original_rows]
        else:
            rows = [["_"] * _LEXICAL_UNIT_COLUMN for _ in sentence.words]
            for word_id, row in enumerate(rows, 1):
                row[0] = str(word_id)
                row[_SENTENCE_ID_COLUMN] = str(self._sentence_count)
        blank = ["_"] * len(sentence)
        layers = zip(sentence.words, sentence.lemmas or blank, sentence.tags or blank, strict=True)
        for row, cells in zip(rows, layers, strict=True):
            row[_WORD_COLUMN], row[_LEMMA_COLUMN], row[_TAG_COLUMN] = cells
        return rows


class OpenSesame(Format):
    """The tables of open-sesame. Adjacent tables with equal ID and words form one sentence."""

    name = "open_sesame"
    writer_class = OpenSesameWriter

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        # Such rows match CoNLL-2009 too, so the factor gives this format priority.
        tables = split_sample_tables(sample)
        return 1.2 * score_table_layout(tables, _is_valid_row, lambda rows: _COLUMN_COUNT)

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        for (_, words), group in groupby(_read_tables(path), _get_sentence_key):
            tables = list(group)
            frames = []
            for table in tables:
                with table.add_error_location():
                    frames.append(_parse_frame(table))
            record = {
                (frame.index, frame.sense) if frame else None: table.rows
                for frame, table in zip(frames, tables, strict=True)
            }
            line_number = tables[0].line_numbers[0]
            source = Source(self.name, str(path), line_number, record, may_omit_sentences=True)
            with tables[0].add_error_location():
                sentence = Sentence(
                    words=words,
                    frames=tuple(filter(None, frames)),
                    lemmas=none_if_blank(tables[0].get_column(_LEMMA_COLUMN)),
                    tags=none_if_blank(tables[0].get_column(_TAG_COLUMN)),
                    style="framenet",
                    source=source,
                    origins={"tags": "predicted", "lemmas": "predicted"},
                )
            yield sentence

"""BIO tables: a row for each word, and a column of tags for each predicate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from more_itertools import spy

from srl_syntax.data import Frame, Sentence, Source, bio
from srl_syntax.errors import InputError
from srl_syntax.formats.base import ReadOptions, WarningCounts
from srl_syntax.formats.bio.schema import (
    BLANK_CELLS,
    TRUE_CELLS,
    Schema,
    find_marked_indices,
    infer_schema,
    is_role_cell,
    select_schema,
)
from srl_syntax.formats.blocks import (
    Block,
    RowCells,
    Table,
    is_number,
    none_if_blank,
    read_blocks,
    split_on_spaces,
    split_on_tabs,
)
from srl_syntax.formats.conll import brackets
from srl_syntax.formats.document_markers import find_document_name
from srl_syntax.formats.predicates import ROLESET, SENSE_NUMBER, remove_duplicated_marks

SAMPLE_SENTENCE_COUNT = 100
_RANGE_ROW = re.compile(r"\d+-\d+\t")


class BioRecord(NamedTuple):
    """What the writer needs to reproduce a sentence's layout.

    Attributes:
        columns: The sentence's cells for each of `schema.names`.
        is_complete: False if the next sentence may repeat the words for another predicate.
    """

    layout: str
    schema: Schema
    columns: Sequence[Sequence[str]]
    comments: Sequence[str] = ()
    is_complete: bool = False


def _split_row(line: str) -> RowCells:
    return split_on_tabs(line) if "\t" in line else split_on_spaces(line)


def _is_comment(line: str, last_line: str) -> bool:
    """Whether `line` is a comment and not a row whose word starts with `#`, such as a hashtag."""
    if line[0] != "#":
        return False
    row = _split_row(line)
    if "\t" in line and len(row) > 1:
        return False
    is_aligned = "\t" not in last_line and len(row) == len(_split_row(last_line))
    is_last_cell_valid = is_role_cell(row[-1]) or brackets.is_bracket_cell(row[-1])
    return not (is_aligned and is_last_cell_valid and "=" not in row)


def _split_block(path: Path, block: Block) -> tuple[list[str], Table]:
    """Return the comments at the start of `block`, and the table after them."""
    lines = list(dropwhile(lambda item: _is_comment(item[1], block[-1][1]), block))
    comments = [line.rstrip("\t") for _, line in block[: len(block) - len(lines)]]
    # As in CoNLL-U, a row such as `3-4` among numbered rows is a multiword token, and no word.
    word_lines = [item for item in lines if not _RANGE_ROW.match(item[1])]
    if len(word_lines) > 1 and all(is_number(line.partition("\t")[0]) for _, line in word_lines):
        lines = word_lines
    return comments, Table.from_block(path, lines, _split_row)


def score_table_match(path: Path, sample: Sequence[Block]) -> float:
    """Return the fraction of the rows of `sample` that fit a BIO table of semantic roles."""
    tables = [rows for block in sample if (rows := _split_block(path, block)[1].rows)]
    if not any(bio.is_tag(cell) for rows in tables for row in rows for cell in row[-2:]):
        return 0.0
    schema = infer_schema(tables[:SAMPLE_SENTENCE_COUNT])
    rows = [row for table_rows in tables for row in table_rows]
    matching_rows = [
        row
        for row in rows
        if len(row) >= max(2, len(schema.names))
        and all(map(is_role_cell, schema.get_role_cells(row)))
        # A table of documents may have a column of codes such as `B-A1`.
        and not any(cell.count(" ") > 2 for cell in row)
    ]
    tags = {cell for row in matching_rows for cell in schema.get_role_cells(row)}
    # Named entities are tagged alike, and a line of prose may end in `S-Bahn`.
    has_predicates = any(
        0 < len(find_marked_indices(cells)) < len(cells) or (index == 1 and "-" in cells)
        for index, name in enumerate(schema.leading)
        if name in ("target", "sense") and (cells := [row[index] for row in matching_rows])
    )
    is_srl = has_predicates or not tags.isdisjoint({"B-V", "S-V"})
    return len(matching_rows) / len(rows) if is_srl and any(map(bio.is_tag, tags)) else 0.0


def _build_frame(
    index: int,
    tags: Sequence[str],
    columns: Mapping[str, Sequence[str]],
    warning_counts: WarningCounts,
) -> Frame:
    """Build the frame of the predicate at `index` from its `tags` and its row's named cells."""
    cells = {name: column[index] for name, column in columns.items()}
    target, sense, lemma = (
        None if cells.get(name, "") in BLANK_CELLS else cells[name]
        for name in ("target", "sense", "lemma")
    )
    if target in TRUE_CELLS:
        target = None
    if target and not sense and (ROLESET.fullmatch(target) or target.isdecimal()):
        target, sense = None, target
    if sense and SENSE_NUMBER.fullmatch(sense):
        sense = f"{target or lemma or _guess_lemma(cells['word'], warning_counts)}.{sense}"
    return Frame.from_spans(index, sense, bio.decode_tags(tags), label=target)


def _guess_lemma(word: str, warning_counts: WarningCounts) -> str:
    import simplemma

    warning = "sense numbers without a lemma, which were joined to the word's English lemma"
    warning_counts[warning] += 1
    return simplemma.lemmatize(word.lower(), lang="en").lower()


def _find_tagged_predicates(role_columns: Sequence[Sequence[str]]) -> list[int]:
    """Return each column's predicate: its first `V` span that no earlier column has claimed."""
    indices: list[int] = []
    for tags in role_columns:
        starts = [span.start for span in bio.decode_tags(tags) if span.role == "V"]
        if not starts:
            raise InputError("no word is tagged B-V; without it, a column of targets is needed")
        indices.append(next((start for start in starts if start not in indices), starts[0]))
    return indices


def parse_table(
    table: Table,
    schema: Schema,
    options: ReadOptions,
    warning_counts: WarningCounts,
    predicates: Sequence[int] | None = None,
) -> tuple[Sentence, list[tuple[str, ...]]]:
    """Return the sentence of `table`, and its columns for `schema.names`.

    Args:
        predicates: The predicates' word indices, if the file gives them outside the table.
    """
    table.require_columns(len(schema.names))
    fixed_table = Table(
        table.path, table.line_numbers, list(map(schema.get_fixed_cells, table.rows))
    )
    fixed_columns = list(map(fixed_table.get_column, range(len(schema.names))))
    columns = dict(zip(schema.names, fixed_columns, strict=True))
    if predicates is None and (markers := columns.get("target") or columns.get("sense")):
        predicates = find_marked_indices(markers)
    role_column_count = (
        len(schema.get_role_cells(table.rows[0])) if predicates is None else len(predicates)
    )
    role_columns = [
        ["O" if cell in BLANK_CELLS else cell for cell in cells]
        for cells in table.get_argument_columns(
            len(schema.leading), role_column_count, ("O", *BLANK_CELLS), len(schema.trailing)
        )
    ]
    if predicates is None:
        role_columns = [tags for tags in role_columns if set(tags) != {"O"}]
        predicates = _find_tagged_predicates(role_columns)
    frames = [
        _build_frame(index, tags, columns, warning_counts)
        for index, tags in zip(predicates, role_columns, strict=True)
    ]
    tags, lemmas = (_get_layer(columns.get(name, ())) for name in ("tag", "lemma"))
    sentence = Sentence(
        words=fixed_table.get_words(schema.names.index("word")),
        frames=remove_duplicated_marks(frames),
        lemmas=lemmas,
        tags=tags,
        constituents=brackets.parse_tree(columns.get("parse", ()), tags, options.declared_syntax),
    )
    return sentence, fixed_columns


def _get_layer(cells: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return `cells`, or `None` if all are `-` or all are `_`."""
    return none_if_blank(cells, "-") and none_if_blank(cells, "_")


def read_columns(
    path: Path, format_name: str, options: ReadOptions, warning_counts: WarningCounts
) -> Iterator[Sentence]:
    """Stream the sentences of a file that has a row for each word."""
    sample, blocks = spy((_split_block(path, b) for b in read_blocks(path)), SAMPLE_SENTENCE_COUNT)
    sample_tables = [table.rows for _, table in sample if table.rows]
    if not sample_tables:
        return
    schema = select_schema(sample_tables, options.columns)
    comments: list[str] = []
    document = None
    for block_comments, table in blocks:
        comments += block_comments
        if not table.rows:
            continue
        document = find_document_name(comments, path, table.line_numbers[0]) or document
        with table.add_error_location():
            table.require_columns(2)
            sentence, columns = parse_table(table, schema, options, warning_counts)
        frames = sentence.frames
        is_complete = len(frames) > 1 or any(frame.sense or frame.label for frame in frames)
        record = BioRecord("columns", schema, columns, comments, is_complete)
        source = Source(format_name, str(path), table.line_numbers[0], record)
        yield replace(sentence, document=document, source=source)
        comments = []

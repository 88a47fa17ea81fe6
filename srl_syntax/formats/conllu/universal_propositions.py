"""Universal Propositions, in all their layouts.

Version 1.0 has a column for each predicate. Version 2.0, the gold sets and the English CoNLL-U
Plus files list the arguments on the predicate's row: `A0:1|A1:4`, or `A0:1-1|A1:3-6` for spans.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from srl_syntax.data import Argument, Frame, Sentence, Style
from srl_syntax.errors import FileError, WordError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import Block, get_roleset, index_frames_by_word
from srl_syntax.formats.conll import head_columns
from srl_syntax.formats.conllu import dialects, finnish_propbank, records

_VERSION_2_COLUMNS = ("UP:PRED", "UP:ARGHEADS", "UP:ARGSPANS")
LAYOUTS = {
    "english": (*records.COLUMNS, "PRED"),
    "multilingual": (*records.COLUMNS[:8], "FILLPRED", "PRED"),
    "standoff": ("ID", *_VERSION_2_COLUMNS),
    "merged": (*records.COLUMNS, *_VERSION_2_COLUMNS),
    "gold": (*records.COLUMNS[:8], "GOLD:PRED", "GOLD:ARGHEADS"),
}
# The suffixes of the column names, whose namespaces vary.
_SENSE_SUFFIXES = dialects.SENSE_COLUMN_SUFFIXES
_HEAD_SUFFIXES = (":ARGHEADS", ":ARGS")
_SPAN_SUFFIXES = (":ARGSPANS",)
_LAYER_COLUMNS = {"lemmas": ("LEMMA",), "tags": ("UPOS", "XPOS"), "dependencies": ("HEAD",)}
# The role, and the IDs of the first and the last word.
_ARGUMENT_ITEM = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")
_FORMAT_NAMES_BY_DIALECT = {"plain": "conllu", "finnish": "finnish_propbank", "crfsrl": "crfsrl"}


def _find_column_name(column_names: Sequence[str], suffixes: tuple[str, ...]) -> str:
    """Return the first of `column_names` that ends in one of `suffixes`, or "" if none does."""
    return next((name for name in column_names if name.endswith(suffixes)), "")


def _parse_argument_list(
    index: int, cell: str, is_predicate: bool, warning_counts: WarningCounts | None
) -> list[Argument]:
    """Return the arguments in the `cell` of word `index`, such as `A0:1|A1:3-6`.

    With `warning_counts`, a malformed argument is counted and skipped. Without, it is an error.
    """
    if cell == "_":
        return []
    arguments = []
    for item in cell.split("|"):
        match = _ARGUMENT_ITEM.fullmatch(item)
        if is_predicate and match:
            first_id, last_id = int(match[2]), int(match[3] or match[2])
            if 0 < first_id <= last_id:
                arguments.append(Argument(match[1], first_id - 1, last_id))
                continue
        if warning_counts is not None:
            warning_counts["arguments skipped, as they name no word or have no predicate"] += 1
        elif is_predicate:
            raise WordError(index, f"{item!r} is not an argument such as A0:1 or A0:1-3")
        else:
            raise WordError(index, f"the argument {item!r} is on a row that has no predicate")
    return arguments


def _parse_list_frames(
    record: records.ConlluRecord, prefer_spans: bool, warning_counts: WarningCounts | None
) -> Iterator[Frame]:
    """Yield the frames of a layout that lists the arguments on the predicate's row."""
    # Raises an error if a row has columns after the fixed ones.
    record.table.get_argument_columns(len(record.names), 0, blank_cells=("_",))
    columns = (
        record.get_column(_find_column_name(record.names, suffixes))
        for suffixes in (_SENSE_SUFFIXES, _HEAD_SUFFIXES, _SPAN_SUFFIXES)
    )
    for index, (sense, head_cell, span_cell) in enumerate(zip(*columns, strict=True)):
        is_predicate = sense != "_"
        heads = _parse_argument_list(index, head_cell, is_predicate, warning_counts)
        spans = _parse_argument_list(index, span_cell, is_predicate, warning_counts)
        if not is_predicate:
            continue
        if heads and spans:
            if [head.role for head in heads] != [span.role for span in spans]:
                raise WordError(index, "the heads and the spans list different roles")
            spans = [
                replace(span, head=head.start) for span, head in zip(spans, heads, strict=True)
            ]
        known_sense = sense if sense and not sense.endswith(".XX") else None
        arguments = (spans or heads) if prefer_spans else (heads or spans)
        yield Frame.from_spans(index, known_sense, arguments)


def _parse_column_frames(record: records.ConlluRecord) -> Iterator[Frame]:
    """Yield the frames of a layout that has one argument column per predicate."""
    senses = record.get_column("PRED")
    predicate_indices = [index for index, sense in enumerate(senses) if sense != "_"]
    columns = record.table.get_argument_columns(
        len(record.names), len(predicate_indices), blank_cells=("_",)
    )
    for index, cells in zip(predicate_indices, columns, strict=True):
        spans = head_columns.parse_roles(cells, blank_cells=("_", ""), allow_multiple_roles=True)
        yield Frame.from_spans(index, senses[index], spans)


def _get_one_word_marks(frame: Frame) -> list[Argument]:
    """Reduce each mark of `frame` to the predicate if it covers it, else to its first word."""
    marks = []
    for mark in frame.marks:
        index = frame.index if mark.start <= frame.index < mark.end else mark.start
        marks.append(Argument(mark.role, index, index + 1))
    return marks


class UniversalPropositionsWriter(Writer):
    """Writes one of `LAYOUTS`.

    The default is the layout that the first sentence was read in. For a sentence from another
    format it is `merged` for span arguments, and `english` for dependency arguments.
    """

    supported_layers = ("lemmas", "tags", "dependencies")
    supports_unannotated = True
    layouts = tuple(LAYOUTS)

    def __init__(self, name: str, layout: str | None = None) -> None:
        super().__init__(name, layout)
        self._column_names: Sequence[str] | None = None

    def _select_columns(self, sentence: Sentence) -> tuple[Sequence[str], Sequence[str]]:
        """Return the normalized column names of the file, and their spelling in its header."""
        record = records.get_record(sentence)
        if record and not self.layout:
            if self._get_source_record(sentence):
                return record.names, record.header
            if record.names != records.COLUMNS:
                return (
                    (*record.names, *_VERSION_2_COLUMNS),
                    (*record.header, *_VERSION_2_COLUMNS),
                )
        default_layout = "english" if sentence.style == "dependency" else "merged"
        column_names = LAYOUTS[self.layout or default_layout]
        return column_names, column_names

    def _supports_layer(self, layer: str, sentence: Sentence) -> bool:
        column_names = self._column_names or self._select_columns(sentence)[0]
        return any(name in column_names for name in _LAYER_COLUMNS.get(layer, ()))

    def _render(self, sentence: Sentence) -> str:
        header_line = ""
        if self._column_names is None:
            self._column_names, header = self._select_columns(sentence)
            if self._column_names not in (LAYOUTS["english"], LAYOUTS["multilingual"]):
                header_line = records.render_header(header)
        senses = ["_"] * len(sentence)
        for index, frame in index_frames_by_word(sentence).items():
            senses[index] = get_roleset(frame, sentence)
        if "PRED" in self._column_names:
            return header_line + self._render_column_layout(sentence, self._column_names, senses)
        return header_line + self._render_list_layout(sentence, self._column_names, senses)

    def _render_column_layout(
        self, sentence: Sentence, column_names: Sequence[str], senses: list[str]
    ) -> str:
        """Render `sentence` with one argument column per predicate, as in version 1.0."""
        is_english_layout = "FILLPRED" not in column_names
        argument_columns = []
        for frame in sentence.frames:
            marks = [
                mark for mark in _get_one_word_marks(frame) if is_english_layout or mark.role != "V"
            ]
            arguments = [*head_columns.get_head_arguments(frame), *marks]
            argument_columns.append(
                head_columns.render_roles(arguments, len(sentence), allow_multiple_roles=True)
            )
        overrides = finnish_propbank.get_columns_without_roles(sentence)
        overrides["PRED"] = senses
        overrides["FILLPRED"] = ["_" if sense == "_" else "Y" for sense in senses]
        # In the English files, a sentence without predicates has one empty argument column.
        line_end = "\t\n" if is_english_layout and not argument_columns else "\n"
        return records.render_sentence(
            sentence, column_names, overrides, argument_columns, line_end
        )

    def _render_list_layout(
        self, sentence: Sentence, column_names: Sequence[str], senses: list[str]
    ) -> str:
        """Render `sentence` with argument lists on the predicates' rows, as in version 2.0."""
        head_cells = ["_"] * len(sentence)
        span_cells = ["_"] * len(sentence)
        span_column = _find_column_name(column_names, _SPAN_SUFFIXES)
        writes_spans = sentence.style != "dependency" and bool(span_column)
        for frame in sentence.frames:
            marks = [mark for mark in _get_one_word_marks(frame) if mark.role != "V"]
            if writes_spans:
                spans = (*frame.arguments, *marks)
                items = [f"{span.role}:{span.start + 1}-{span.end}" for span in spans]
                span_cells[frame.index] = "|".join(items) or "_"
            if not writes_spans or all(argument.head is not None for argument in frame.arguments):
                heads = (*head_columns.get_head_arguments(frame), *marks)
                items = [f"{head.role}:{head.end}" for head in heads]
                head_cells[frame.index] = "|".join(items) or "_"
        overrides = finnish_propbank.get_columns_without_roles(sentence)
        overrides[_find_column_name(column_names, _SENSE_SUFFIXES)] = senses
        overrides[_find_column_name(column_names, _HEAD_SUFFIXES)] = head_cells
        overrides[span_column] = span_cells
        return records.render_sentence(sentence, column_names, overrides)


class UniversalPropositions(Format):
    """Universal Propositions 1.0 and 2.0. It also detects the other CoNLL-U formats."""

    name = "universal_propositions"
    writer_class = UniversalPropositionsWriter
    suffixes = records.SUFFIXES

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        return dialects.score_match(sample)

    def resolve_dialect(self, path: Path) -> str:
        return _FORMAT_NAMES_BY_DIALECT.get(dialects.detect_dialect(path), self.name)

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        dialect = dialects.detect_dialect(path)
        has_spans = None
        for record in records.read_records(path, LAYOUTS.get(dialect, records.COLUMNS)):
            column_names = record.names
            if "PRED" not in column_names and not _find_column_name(column_names, _SENSE_SUFFIXES):
                message = "no column of predicates; read CoNLL-U without roles as conllu"
                raise FileError(path, record.table.line_numbers[0], message)
            if has_spans is None:
                has_spans = options.style != "dependency" and _has_span_lists(path, column_names)
            # The gold sets were published with cyclic trees and a few malformed arguments, so
            # these are warnings there, and errors in any other layout.
            tolerated_errors = warning_counts if "GOLD:PRED" in column_names else None
            sentence = records.build_sentence(record, self.name, tolerated_errors)
            with record.table.add_error_location():
                if "PRED" in column_names:
                    frames = _parse_column_frames(record)
                else:
                    frames = _parse_list_frames(record, has_spans, tolerated_errors)
                style: Style = "span" if has_spans else "dependency"
                sentence = replace(sentence, frames=tuple(frames), style=style)
            yield sentence


def _has_span_lists(path: Path, column_names: Sequence[str]) -> bool:
    """Return whether `path` lists argument spans. A dependency model leaves their column blank."""
    span_column = _find_column_name(column_names, _SPAN_SUFFIXES)
    if not span_column:
        return False
    head_column = _find_column_name(column_names, _HEAD_SUFFIXES)
    for record in records.read_records(path, column_names):
        cell_pairs = zip(
            record.get_column(head_column), record.get_column(span_column), strict=True
        )
        for head_cell, span_cell in cell_pairs:
            if head_cell != "_" or span_cell != "_":
                return span_cell != "_"
    return True

"""The `bio` format, in any of its layouts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from srl_syntax.common.files.reading import read_lines
from srl_syntax.data import Frame, Sentence, bio
from srl_syntax.errors import InputError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.bio.columns import (
    SAMPLE_SENTENCE_COUNT,
    BioRecord,
    read_columns,
    score_table_match,
)
from srl_syntax.formats.bio.lines import (
    FIELD_SEPARATOR,
    NO_PREDICATE,
    PREDICATE_TAG,
    detect_line_layout,
    read_line_layout,
)
from srl_syntax.formats.bio.schema import DEFAULT_SCHEMA, WORD_SCHEMA, find_marked_indices
from srl_syntax.formats.blocks import Block, get_roleset, index_frames_by_word, join_rows
from srl_syntax.formats.conll import brackets
from srl_syntax.formats.conll.conll2005 import LAYER_COLUMNS


def _merge_repeated_sentences(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Join adjacent sentences that repeat the same words for different predicates."""
    pending: Sentence | None = None
    for sentence in sentences:
        if pending is not None and _is_continuation(pending, sentence):
            pending = replace(pending, frames=pending.frames + sentence.frames)
            continue
        if pending is not None:
            yield pending
        pending = sentence
    if pending is not None:
        yield pending


def _is_continuation(previous: Sentence, sentence: Sentence) -> bool:
    """Whether `sentence` repeats the words of `previous` for another predicate."""
    if previous.words != sentence.words or not (previous.frames and sentence.frames):
        return False
    if any(item.source and item.source.record.is_complete for item in (previous, sentence)):
        return False
    return sentence.frames[0].index not in [frame.index for frame in previous.frames]


def _get_target(frame: Frame, sentence: Sentence, has_sense_column: bool) -> str:
    """Return the cell that marks the predicate of `frame` in the column of targets."""
    lemma = frame.label or frame.stem or (sentence.lemmas or sentence.words)[frame.index]
    target = lemma if has_sense_column else frame.sense or lemma
    return target if find_marked_indices([target]) and not bio.is_tag(target) else "?"


class BioWriter(Writer):
    """Keeps the layout and the other columns of a BIO input. For other inputs, writes `columns`."""

    layouts = ("columns", "lines", "slashes")

    def _get_bio_record(self, sentence: Sentence) -> BioRecord:
        """Return the record that `sentence` was read with, or the default one of the layout."""
        record: BioRecord | None = self._get_source_record(sentence)
        self.layout = self.layout or (record.layout if record else "columns")
        if record and record.layout == self.layout and record.schema != WORD_SCHEMA:
            return record
        schema = DEFAULT_SCHEMA if self.layout == "columns" else WORD_SCHEMA
        return BioRecord(self.layout, schema, [["-"] * len(sentence)] * len(schema.names))

    def _supports_layer(self, layer: str, sentence: Sentence) -> bool:
        return LAYER_COLUMNS.get(layer) in self._get_bio_record(sentence).schema.names

    def _render(self, sentence: Sentence) -> str:
        record = self._get_bio_record(sentence)
        frames = list(index_frames_by_word(sentence).values())
        if not record.schema.has_predicate_column:
            self._count_dropped_senses(sentence)
            if record.layout != "lines":
                _validate_predicate_tags(frames, len(sentence))
        if record.layout == "columns":
            comments = "".join(f"{line}\n" for line in record.comments)
            columns = _build_columns(sentence, frames, record)
            return comments + join_rows(zip(*columns, strict=True), "\t") + "\n"
        render_line = _render_fields if record.layout == "lines" else _render_slashes
        frame_groups = [[frame] for frame in frames] or [[]]
        return join_rows((render_line(sentence, group, record) for group in frame_groups), " ")


def _validate_predicate_tags(frames: Sequence[Frame], length: int) -> None:
    """Raise an `InputError` unless the `V` tags alone identify the predicate of each frame."""
    for frame in frames:
        tags = bio.encode_frame(frame, length)
        if tags[frame.index] != "B-V" or tags.count("B-V") > 1:
            raise InputError("a predicate that is not the first word of its only V span")


def _build_columns(
    sentence: Sentence, frames: Sequence[Frame], record: BioRecord
) -> list[Sequence[str]]:
    """Return the leading columns, a column of tags for each of `frames`, and the trailing ones."""
    length = len(sentence)
    schema = record.schema
    original = dict(zip(schema.names, record.columns, strict=True))
    blank = "_" if "_" in original.get("target", original.get("sense", ())) else "-"
    targets, senses = [blank] * length, [blank] * length
    for frame in frames:
        targets[frame.index] = _get_target(frame, sentence, "sense" in original)
        # Without a column of targets, the sense marks the predicate.
        senses[frame.index] = frame.sense or (
            blank if "target" in original else get_roleset(frame, sentence)
        )
    layers = {
        "word": sentence.words,
        "lemma": sentence.lemmas,
        "tag": sentence.tags,
        "parse": brackets.render_tree_column(sentence, original["parse"])
        if "parse" in original
        else None,
        "target": targets,
        "sense": senses,
    }
    columns = [
        layers.get(name) or [cell or "_" for cell in cells]
        for name, cells in zip(schema.names, record.columns, strict=True)
    ]
    role_columns = [bio.encode_frame(frame, length) for frame in frames]
    if not frames and (record.layout != "columns" or not schema.has_predicate_column):
        role_columns = [["O"] * length]
    return [*columns[: len(schema.leading)], *role_columns, *columns[len(schema.leading) :]]


def _render_fields(sentence: Sentence, frames: Sequence[Frame], record: BioRecord) -> list[str]:
    """Return the cells of deep_srl's line for at most one frame."""
    index = frames[0].index if frames else 0
    names = [*record.schema.leading, None, *record.schema.trailing]
    cells: list[str] = []
    for name, column in zip(names, _build_columns(sentence, frames, record), strict=True):
        if name == "word":
            cells.append(str(index) if frames else NO_PREDICATE)
        cells += [column[index]] if name in ("target", "sense") else column
        cells.append(FIELD_SEPARATOR)
    return cells[:-1]


def _render_slashes(sentence: Sentence, frames: Sequence[Frame], record: BioRecord) -> list[str]:
    """Return the `word/POS/role` tokens for at most one frame."""
    columns = _build_columns(sentence, frames, record)
    roles_index = len(record.schema.leading)
    tags = columns[roles_index]
    columns[roles_index] = [PREDICATE_TAG if tag in ("B-V", "I-V") else tag for tag in tags]
    return ["/".join(row) for row in zip(*columns, strict=True)]


class Bio(Format):
    """BIO-tagged roles, with a column for each predicate or a line for each predicate."""

    name = "bio"
    writer_class = BioWriter

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        if detect_line_layout(line for block in sample for _, line in block):
            return 1.5
        return score_table_match(path, sample)

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        lines = (line for _, line in read_lines(path) if line.strip())
        if layout := detect_line_layout(islice(lines, SAMPLE_SENTENCE_COUNT)):
            sentences = read_line_layout(path, layout, self.name, options, warning_counts)
        else:
            sentences = read_columns(path, self.name, options, warning_counts)
        return _merge_repeated_sentences(sentences)

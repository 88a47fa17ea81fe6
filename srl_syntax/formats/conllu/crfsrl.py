"""The files of crfsrl and SuPar: CoNLL-U with `0:[prd]` and `2:B-A0`, or `2:A0`, in DEPS."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from srl_syntax.data import Argument, Frame, Sentence, Style, bio
from srl_syntax.errors import InputError, WordError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import index_frames_by_word, is_number
from srl_syntax.formats.conllu import finnish_propbank, records
from srl_syntax.formats.conllu.dialects import CRFSRL_PREDICATE

_DEPS_COLUMN = records.COLUMNS.index("DEPS")


def _parse_labels(record: records.ConlluRecord) -> dict[int, list[tuple[int, str]]]:
    """Map each predicate's index to the (word index, label) pairs that point to it in DEPS."""
    items_by_word = [cell.split("|") if cell != "_" else [] for cell in record.get_column("DEPS")]
    labels: dict[int, list[tuple[int, str]]] = {
        index: [] for index, items in enumerate(items_by_word) if CRFSRL_PREDICATE in items
    }
    for index, items in enumerate(items_by_word):
        for item in items:
            predicate_id, _, label = item.partition(":")
            if item == CRFSRL_PREDICATE or label == "O":
                continue
            if not (label and is_number(predicate_id) and int(predicate_id) - 1 in labels):
                raise WordError(index, f"{item!r} points to no word that has {CRFSRL_PREDICATE}")
            labels[int(predicate_id) - 1].append((index, label))
    return labels


def _parse_frames(record: records.ConlluRecord, style: Style) -> Iterator[Frame]:
    for predicate_index, labels in _parse_labels(record).items():
        if style == "dependency":
            arguments = tuple(Argument(role, index, index + 1) for index, role in labels)
            yield Frame(predicate_index, None, arguments)
            continue
        tags = ["O"] * len(record.table.rows)
        for index, tag in labels:
            if tags[index] != "O":
                raise WordError(index, f"two tags for the predicate {predicate_index + 1}")
            tags[index] = tag
        yield Frame.from_spans(predicate_index, None, bio.decode_tags(tags))


def _detect_style(path: Path) -> Style | None:
    """Return the argument style of the first label in `path`, or `None` if it has no label."""
    for record in records.read_records(path):
        with record.table.add_error_location():
            for labels in _parse_labels(record).values():
                if labels:
                    _, first_label = labels[0]
                    return "span" if bio.is_tag(first_label) else "dependency"
    return None


def _render_labels(frame: Frame, sentence: Sentence) -> list[tuple[int, str]]:
    """Return the (word index, label) pairs of `frame`: roles for head words, else BIO tags."""
    if sentence.style == "dependency":
        return [(argument.start, argument.role) for argument in frame.arguments]
    tags = bio.encode_frame(frame, len(sentence))
    labels = [(index, tag) for index, tag in enumerate(tags) if tag != "O"]
    # `0:[prd]` implies the `V` tag of a one-word predicate.
    if Argument("V", frame.index, frame.index + 1) in frame.marks:
        return [label for label in labels if label != (frame.index, "B-V")]
    return labels


class CrfsrlWriter(Writer):
    """Writes CoNLL-U with the roles in DEPS, where they replace any enhanced dependencies."""

    supported_layers = ("lemmas", "tags", "dependencies")
    supports_senses = False
    supports_unannotated = True

    def _render(self, sentence: Sentence) -> str:
        record = records.get_record(sentence)
        columns = finnish_propbank.get_columns_without_roles(sentence)
        enhanced_dependencies = columns.get("DEPS") or (record.get_column("DEPS") if record else ())
        if any(cell != "_" for cell in enhanced_dependencies):
            self.warning_counts["sentences whose enhanced dependencies were replaced by roles"] += 1
        frames = index_frames_by_word(sentence)
        items_by_word = [
            [CRFSRL_PREDICATE] if index in frames else [] for index in range(len(sentence))
        ]
        for predicate_index, frame in frames.items():
            for index, label in _render_labels(frame, sentence):
                if "|" in label or label == "O":
                    raise InputError(f"the role {label!r}")
                items_by_word[index].append(f"{predicate_index + 1}:{label}")
        columns["DEPS"] = ["|".join(items) or "_" for items in items_by_word]
        return records.render_sentence(sentence, records.COLUMNS, columns)


class Crfsrl(Format):
    """The format of crfsrl and SuPar, with span or dependency arguments and no senses."""

    name = "crfsrl"
    writer_class = CrfsrlWriter
    suffixes = records.SUFFIXES

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        style = _detect_style(path) or options.style or "span"
        for record in records.read_records(path):
            sentence = records.build_sentence(
                record, self.name, default_syntax=options.declared_syntax
            )
            with record.table.add_error_location():
                frames = tuple(_parse_frames(record, style))
                sentence = replace(sentence, frames=frames, style=style)
            # Clear DEPS, so that no other writer copies the roles as enhanced dependencies.
            for row in record.table.rows:
                row[_DEPS_COLUMN] = "_"
            yield sentence

"""Finnish PropBank: CoNLL-U with `PBSENSE=alkaa.1` in MISC and `3:PBArg_1` in DEPS."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.errors import InputError, WordError
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.blocks import get_roleset, index_frames_by_word, is_number
from srl_syntax.formats.conll.head_columns import get_head_arguments
from srl_syntax.formats.conllu import records

_SENSE_PREFIX = "PBSENSE="
_ROLE_PREFIX = "PBArg"

# For DEPS and MISC, the `|`-separated items of each word's cell.
_ColumnItems = dict[str, list[list[str]]]


def _is_role_item(item: str) -> bool:
    return item.partition(":")[2].startswith(_ROLE_PREFIX)


def _get_non_srl_items(sentence: Sentence) -> _ColumnItems:
    """Return the original items of DEPS and MISC, except for roles and senses."""
    record = records.get_record(sentence)
    column_items = {}
    for name in ("DEPS", "MISC"):
        cells = record.get_column(name) if record else ("_",) * len(sentence)
        column_items[name] = [
            [
                item
                for item in cell.split("|")
                if not (item == "_" or _is_role_item(item) or item.startswith(_SENSE_PREFIX))
            ]
            for cell in cells
        ]
    return column_items


def _join_items(column_items: _ColumnItems) -> dict[str, list[str]]:
    return {
        name: ["|".join(items) or "_" for items in items_by_word]
        for name, items_by_word in column_items.items()
    }


def get_columns_without_roles(sentence: Sentence) -> dict[str, list[str]]:
    """Return DEPS and MISC without roles and senses, to write `sentence` in another format.

    The result is empty unless `sentence` was read from Finnish PropBank.
    """
    if sentence.source and sentence.source.format == FinnishPropBank.name:
        return _join_items(_get_non_srl_items(sentence))
    return {}


def _parse_frames(record: records.ConlluRecord) -> Iterator[Frame]:
    senses = {
        index: item.removeprefix(_SENSE_PREFIX)
        for index, cell in enumerate(record.get_column("MISC"))
        for item in cell.split("|")
        if item.startswith(_SENSE_PREFIX)
    }
    arguments = defaultdict(list)
    for index, cell in enumerate(record.get_column("DEPS")):
        for item in filter(_is_role_item, cell.split("|")):
            predicate_id, _, role = item.partition(":")
            if not is_number(predicate_id) or int(predicate_id) - 1 not in senses:
                raise WordError(index, f"{item!r} points to a word that has no {_SENSE_PREFIX}")
            arguments[int(predicate_id) - 1].append(Argument(role, index, index + 1))
    for index, sense in senses.items():
        yield Frame(index, sense, tuple(arguments[index]))


class FinnishPropBankWriter(Writer):
    """Writes senses to MISC and roles to DEPS. Every role must start with `PBArg`."""

    supported_layers = ("lemmas", "tags", "dependencies")
    supports_unannotated = True

    def _render(self, sentence: Sentence) -> str:
        column_items = _get_non_srl_items(sentence)
        for index, frame in index_frames_by_word(sentence).items():
            column_items["MISC"][index].insert(0, _SENSE_PREFIX + get_roleset(frame, sentence))
            for argument in get_head_arguments(frame):
                if not argument.role.startswith(_ROLE_PREFIX):
                    raise InputError(
                        f"the role {argument.role}, as its roles start with {_ROLE_PREFIX}"
                    )
                column_items["DEPS"][argument.start].append(f"{index + 1}:{argument.role}")
        for dependencies in column_items["DEPS"]:
            # CoNLL-U sorts the items of DEPS by head ID.
            dependencies.sort(key=lambda item: (item.partition(":")[0].zfill(9), item))
        return records.render_sentence(sentence, records.COLUMNS, _join_items(column_items))


class FinnishPropBank(Format):
    """The format of Finnish PropBank, with gold trees and dependency arguments."""

    name = "finnish_propbank"
    writer_class = FinnishPropBankWriter
    suffixes = records.SUFFIXES

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        for record in records.read_records(path):
            sentence = records.build_sentence(record, self.name)
            with record.table.add_error_location():
                sentence = replace(sentence, frames=tuple(_parse_frames(record)))
            yield sentence

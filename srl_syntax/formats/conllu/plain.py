"""CoNLL-U without roles: sentences to label, or the trees of another file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from srl_syntax.data import Sentence
from srl_syntax.formats.base import Format, ReadOptions, WarningCounts, Writer
from srl_syntax.formats.conllu import finnish_propbank, records


class ConlluWriter(Writer):
    """Writes CoNLL-U without frames. A CoNLL-U Plus input keeps its columns and its header."""

    supported_layers = ("lemmas", "tags", "dependencies")
    supports_unannotated = True

    def __init__(self, name: str, layout: str | None = None) -> None:
        super().__init__(name, layout)
        self._is_first_sentence = True

    def _render(self, sentence: Sentence) -> str:
        if sentence.frames:
            self.warning_counts["sentences whose roles have no place in conllu"] += 1
        record = self._get_source_record(sentence)
        column_names = record.names if record else records.COLUMNS
        header = record.header if record else records.COLUMNS
        needs_header = self._is_first_sentence and header != records.COLUMNS
        self._is_first_sentence = False
        overrides = finnish_propbank.get_columns_without_roles(sentence)
        text = records.render_sentence(sentence, column_names, overrides, has_roles=False)
        return records.render_header(header) + text if needs_header else text


class Conllu(Format):
    """Plain CoNLL-U. Its sentences are unannotated, and its trees may be gold or predicted."""

    name = "conllu"
    writer_class = ConlluWriter
    suffixes = records.SUFFIXES

    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        for record in records.read_records(path):
            sentence = records.build_sentence(
                record, self.name, default_syntax=options.declared_syntax
            )
            yield replace(sentence, annotated=False)

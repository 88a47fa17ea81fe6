"""Writing a corpus to a file."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from more_itertools import spy

from srl_syntax.common.files.file_types import validate_output_format
from srl_syntax.common.files.writing import check_output, write_atomically
from srl_syntax.data import Sentence
from srl_syntax.errors import FileError
from srl_syntax.formats.base import Writer
from srl_syntax.formats.conllu import records
from srl_syntax.formats.conllu.plain import Conllu
from srl_syntax.formats.conllu.universal_propositions import UniversalPropositions
from srl_syntax.formats.detection import get_format


def validate_corpus_output(path: str | PathLike[str], format: str) -> None:
    """Raise a `FileError` if `path` cannot be written, or its suffix implies another format."""
    check_output(path)
    validate_output_format(path, get_format(format).suffixes)


def write_corpus(
    sentences: Iterable[Sentence],
    path: str | PathLike[str],
    format: str,
    layout: str | None = None,
) -> int:
    """Stream `sentences` to a file, and return the number that were written.

    The write is atomic: after a failure, an existing file is unchanged.

    Args:
        sentences: The sentences to write.
        path: The output file.
        format: The name of the output format.
        layout: One of the format's `Writer.layouts`, or `None` for its default.
    """
    writer = get_format(format).create_writer(layout)
    written_count = 0
    # Reading the first sentence registers the input files, so an output that would overwrite one
    # is rejected before its directory is created.
    _, sentences = spy(sentences)
    validate_corpus_output(path, format)
    with write_atomically(Path(path)) as file:
        for sentence in sentences:
            if text := writer.render(sentence):
                file.write(text)
                written_count += 1
        if not written_count:
            raise FileError(path, None, f"not written: {format} can hold none of the sentences")
        file.write(writer.finish())
    writer.warning_counts.log(path)
    return written_count


class CorpusRewriter:
    """Renders a corpus in its original format and layout, with its frames replaced."""

    _writer: Writer | None = None

    def render(self, original: Sentence, labelled: Sentence) -> str:
        """Return the text of `original` with the frames of `labelled`.

        Sentences must be passed in corpus order. The text of the last includes the file's end.
        """
        source = original.source
        format = source.format if source else "srl_jsonl"
        if format == Conllu.name:
            # Plain CoNLL-U needs additional columns for the roles.
            format = UniversalPropositions.name
        if self._writer is None or self._writer.name != format:
            self._writer = get_format(format).create_writer()
        writer = self._writer
        if labelled.style == "dependency" and "dependencies" not in writer.supported_layers:
            raise original.build_error(
                f"the model marks head words, but {format} holds spans; first make a corpus of "
                "head words with `srl-syntax convert --to-style dependency`"
            )
        # Layers from companion files are not written, and an "unannotated" comment is respected.
        sentence = (source and source.unmerged_sentence) or original
        record = records.get_record(sentence)
        if not (record and record.is_unannotated):
            sentence = replace(
                sentence,
                annotated=True,
                frames=labelled.frames,
                style=labelled.style,
                all_predicates=labelled.all_predicates,
            )
        text = writer.render(sentence)
        if source and source.is_last:
            writer.warning_counts.log(source.path)
            text += writer.finish()
            self._writer = None
        return text

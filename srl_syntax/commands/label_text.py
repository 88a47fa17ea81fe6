"""Labelling one text as a stream. An invalid sentence is skipped and reported."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from more_itertools import chunked

from srl_syntax.commands.label_inputs import TextInput
from srl_syntax.commands.label_outputs import Renderer, print_message, write_sentences
from srl_syntax.errors import FileError, LanguageError, PartialFailureError, format_error

if TYPE_CHECKING:
    from srl_syntax.data.tokenizers.sentences import Located, Refused
    from srl_syntax.labelling.labeller import Labeller


def label_text(labeller: "Labeller", text_input: TextInput, options: argparse.Namespace) -> None:
    """Label `text_input`. If all its sentences are skipped, an earlier output is left as it is."""
    from srl_syntax.data.tokenizers.sentences import Refused

    renderer = Renderer(labeller, options.output, ())
    sentence_count = skipped_count = 0

    def generate_output() -> Iterator[str]:
        nonlocal sentence_count, skipped_count
        if renderer.header:
            yield renderer.header
        for batch in _split_into_batches(labeller, text_input, options.lines):
            for item, result in zip(batch, labeller.predict_located(batch), strict=True):
                sentence_count += 1
                if isinstance(item, Refused):
                    skipped_count += 1
                    print_message(
                        format_error(FileError(text_input.name, item.line, result["error"]))
                    )
                yield renderer.render([result], {}, sentence_count)
        if 0 < skipped_count == sentence_count:
            message = "nothing could be labelled, so no output is written"
            raise PartialFailureError(f"{text_input.name}: {message}")

    write_sentences(generate_output(), options.output)
    if skipped_count:
        summary = f"{skipped_count:,} of {sentence_count:,} sentences"
        raise PartialFailureError(
            f"{summary} could not be labelled, as named above; the rest is written"
        )


def _split_into_batches(
    labeller: "Labeller", text_input: TextInput, by_line: bool
) -> Iterator[list["Located | Refused"]]:
    """Yield batches of sentences. On a terminal, report a non-English text and continue."""
    for parts in text_input.texts:
        try:
            sentences = labeller.split_leniently(parts, by_line)
        except LanguageError as error:
            if not text_input.is_interactive:
                raise FileError(text_input.name, None, error) from None
            print_message(str(error))
        else:
            yield from chunked(sentences, labeller.batch_size)

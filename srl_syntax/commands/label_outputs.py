"""The output formats of `label` for raw text: terminal text, JSON Lines and event tables."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

from srl_syntax.commands.terminal import format_result
from srl_syntax.common.files.writing import write_atomically
from srl_syntax.errors import printable
from srl_syntax.formats.documents.writing import (
    build_unique_names,
    get_separator,
    is_large_cell,
    render_header,
    render_rows,
)
from srl_syntax.formats.json.custom_keys import SENTENCE_KEYS
from srl_syntax.labelling.shapes import LocatedResult, Result, get_shape_keys

if TYPE_CHECKING:
    from srl_syntax.labelling.labeller import Labeller

TEXT_OUTPUT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")


def is_terminal_output(output: str | None) -> bool:
    """Return whether `output` is a terminal, where the results make a progress bar redundant."""
    return output in (None, "-") and sys.stdout.isatty()


def format_for_terminal(result: Result, language: str) -> str:
    """Format `result` for reading. Use colour on a terminal, unless `NO_COLOR` is set."""
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return format_result(result, in_colour, language) + "\n"


def print_message(line: str) -> None:
    """Print `line` on standard error, above any progress bar."""
    from tqdm import tqdm

    tqdm.write(printable(line), file=sys.stderr)


def write_sentences(rendered_sentences: Iterable[str], output: str | None) -> None:
    """Write to `output`, or to standard output, and show the progress."""
    from tqdm import tqdm

    disable = is_terminal_output(output) or None
    with write_atomically(output or "-") as file:
        file.writelines(tqdm(rendered_sentences, unit=" sentences", delay=1, disable=disable))


class Renderer:
    """Renders results in the format that the name of `output` implies.

    Args:
        labeller: Provides the event columns and the language.
        output: The output path, or `None` for terminal text.
        columns: The input's metadata columns, which are copied to the output.
    """

    def __init__(self, labeller: "Labeller", output: str | None, columns: Sequence[str]) -> None:
        self._output = output
        self._separator = get_separator(output) if output else None
        self._event_rows = labeller.event_rows
        self.header = ""
        self._language = labeller.language
        if self._separator:
            self._output_names = build_unique_names(columns, self._event_rows.columns)
            names = [*self._output_names.values(), *self._event_rows.columns]
            self.header = render_header(names, self._separator)
        else:
            keys = {*SENTENCE_KEYS, *(key.name for key in get_shape_keys(LocatedResult))}
            self._output_names = build_unique_names(columns, keys if output else ())

    def render(
        self,
        results: Iterable[LocatedResult],
        metadata: Mapping[str, Any],
        first_sentence_number: int = 1,
    ) -> str:
        """Render consecutive `results` of one document, omitting those with an `error`.

        Args:
            results: The labelled sentences.
            metadata: The document's other cells, which are copied to each row.
            first_sentence_number: The number of the first result in its document, from 1.
        """
        labelled = {
            sentence_number: result
            for sentence_number, result in enumerate(results, first_sentence_number)
            if "error" not in result
        }
        if self._output is None:
            return "".join(
                format_for_terminal(result, self._language) for result in labelled.values()
            )
        if self._separator:
            return self._render_events(labelled, metadata, self._separator)
        return self._render_json_lines(labelled.values(), metadata)

    def _render_events(
        self,
        results_by_number: Mapping[int, LocatedResult],
        metadata: Mapping[str, Any],
        separator: str,
    ) -> str:
        repeated_cells = _repeat_cells({name: metadata.get(name) for name in self._output_names})
        rows = (
            [*next(repeated_cells).values(), *event.values()]
            for sentence_number, result in results_by_number.items()
            for event in self._event_rows.build_sentence_rows(result, sentence_number)
        )
        return render_rows(rows, separator)

    def _render_json_lines(
        self, results: Iterable[LocatedResult], metadata: Mapping[str, Any]
    ) -> str:
        repeated_cells = _repeat_cells(
            {self._output_names[name]: value for name, value in metadata.items()}
        )
        items = (next(repeated_cells) | result for result in results)
        return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def _repeat_cells(cells: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a document's `cells` for each of its rows. A large one is only in the first."""
    yield cells
    yield from repeat(
        {name: None if is_large_cell(value) else value for name, value in cells.items()}
    )

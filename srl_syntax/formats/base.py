"""The interface of a file format."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from srl_syntax.data import Sentence, Syntax
from srl_syntax.errors import InputError
from srl_syntax.formats.blocks import Block, RowCells

logger = logging.getLogger(__name__)

_ALLOWED_OPTION_VALUES = {
    "syntax": ("predicted", "gold"),
    "tags": ("predicted", "gold"),
    "lemmas": ("predicted", "gold"),
    "style": ("span", "dependency"),
    "file_syntax": ("predicted", "gold", "undeclared"),
}


@dataclass(frozen=True)
class ReadOptions:
    """Reading options for whatever a file does not specify itself.

    Attributes:
        syntax: Whether to read the `predicted` or the `gold` trees, tags and lemmas. The default
            is `predicted` where a format has both.
        tags: Overrides `syntax` for the POS tags.
        lemmas: Overrides `syntax` for the lemmas.
        style: Whether to read `span` or `dependency` arguments, where a file has both or does not
            specify its style.
        columns: The column names of a CoNLL-2005 or BIO file, excluding its role columns.
        dependencies: A companion file with dependency trees. `{stem}` in the path stands for the
            data file's name without its suffix, and `{name}` for the full name. A path with
            either placeholder is relative to the data file's directory.
        constituents: A companion file with constituent trees, with the same placeholders.
        file_syntax: The origin of the trees in a file that does not declare one: `gold`,
            `predicted` or `undeclared`. The default is the value of `syntax`.
    """

    syntax: Syntax | None = None
    tags: Syntax | None = None
    lemmas: Syntax | None = None
    style: Literal["span", "dependency"] | None = None
    columns: Sequence[str] | None = None
    dependencies: str | None = None
    constituents: str | None = None
    file_syntax: Literal["gold", "predicted", "undeclared"] | None = None

    def __post_init__(self) -> None:
        for name, allowed in _ALLOWED_OPTION_VALUES.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be {' or '.join(allowed)}, not {value!r}")

    @property
    def declared_syntax(self) -> Syntax | None:
        """The origin that the user declares for the trees of a file that declares none."""
        if self.file_syntax == "undeclared":
            return None
        return self.file_syntax or self.syntax

    def is_gold_requested(self, layer: str) -> bool:
        """Return whether the options select the gold version of `layer`, `tags` or `lemmas`."""
        return (getattr(self, layer) or self.syntax) == "gold"


class WarningCounts(Counter[str]):
    """Maps the description of data that was dropped or adjusted to its number of occurrences."""

    def log(self, path: object) -> None:
        """Log a warning, prefixed with `path`, for each description whose count is not zero."""
        for description, count in self.items():
            if count:
                logger.warning("%s: %s: %s", path, description, f"{count:,}")


class Writer(ABC):
    """Serializes sentences as the text of one file. Call `render` for each, then `finish`.

    A sentence that was read from the writer's own format keeps all its other columns and comments.

    Args:
        name: The name of the format.
        layout: One of `layouts`, or `None` for the format's default.

    Attributes:
        supported_layers: The layers of a `Sentence` that the format can store.
        supports_senses: Whether it can store predicate senses.
        supports_unannotated: Whether it can mark a sentence as unannotated.
        supports_partial_annotation: Whether it can mark that only some predicates are annotated.
        supports_empty_sentences: Whether it can store a sentence without words.
        layouts: The names of the format's alternative column layouts.
        warning_counts: What has been dropped or adjusted in the sentences rendered so far.
    """

    supported_layers: ClassVar[Sequence[str]] = ()
    supports_senses: ClassVar[bool] = True
    supports_unannotated: ClassVar[bool] = False
    supports_partial_annotation: ClassVar[bool] = False
    supports_empty_sentences: ClassVar[bool] = False
    layouts: ClassVar[Sequence[str]] = ()

    def __init__(self, name: str, layout: str | None = None) -> None:
        if layout is not None and layout not in self.layouts:
            raise InputError(f"{name} has no layout {layout!r}")
        self.name = name
        self.layout = layout
        self.warning_counts = WarningCounts()

    def render(self, sentence: Sentence) -> str:
        """Return the text of the next sentence, or "" if the format has to skip it.

        Raises:
            InputError: If the format would misrepresent the content of `sentence`.
        """
        counts = self.warning_counts
        if not (sentence.annotated or self.supports_unannotated):
            counts[f"unannotated sentences skipped, as {self.name} cannot mark them"] += 1
            return ""
        if not (len(sentence) or self.supports_empty_sentences):
            counts[f"sentences without words skipped, as {self.name} cannot store them"] += 1
            return ""
        self._count_dropped_data(sentence)
        try:
            return self._render(sentence)
        except InputError as error:
            raise sentence.build_error(f"{self.name} cannot hold {error}; srl_jsonl can") from None

    def finish(self) -> str:
        """Return the text that ends the file."""
        return ""

    @abstractmethod
    def _render(self, sentence: Sentence) -> str:
        """Return the text of `sentence`.

        The message of an `InputError` must be a noun phrase: `render` puts it after "cannot hold".
        """

    def _supports_layer(self, layer: str, sentence: Sentence) -> bool:
        """Return whether the output can store `layer`, which may depend on `sentence`'s layout."""
        return layer in self.supported_layers

    def _count_dropped_data(self, sentence: Sentence) -> None:
        """Add each part of `sentence` that the format cannot store to `warning_counts`."""
        counts, name = self.warning_counts, self.name
        if sentence.style == "dependency" and "dependencies" not in self.supported_layers:
            counts[
                "sentences whose head words were written as spans of one word (see --to-style)"
            ] += 1
        for layer in ("lemmas", "tags", "dependencies", "constituents"):
            if getattr(sentence, layer) is not None and not self._supports_layer(layer, sentence):
                counts[f"sentences whose {layer} have no place in {name}"] += 1
        if not (sentence.all_predicates or self.supports_partial_annotation):
            counts[f"sentences that mark some predicates only, which {name} cannot record"] += 1
        if not self.supports_senses:
            self._count_dropped_senses(sentence)
        source = sentence.source
        if source and source.has_custom_keys and source.format != name:
            counts[f"sentences whose own JSON keys have no place in {name}"] += 1

    def _count_dropped_senses(self, sentence: Sentence) -> None:
        if any(frame.sense for frame in sentence.frames):
            self.warning_counts[f"sentences whose senses have no place in {self.name}"] += 1

    def _get_source_record(self, sentence: Sentence) -> Any:
        """Return the original lines of `sentence` if it was read from this format, else `None`."""
        source = sentence.source
        return source.record if source and source.format == self.name else None


class Format(ABC):
    """A file format. To add one, write a module with a subclass and list it in `detection.FORMATS`.

    Attributes:
        name: The name that selects the format in configs and on the command line.
        writer_class: The format's `Writer`.
        suffixes: Of the file suffixes that imply a well-known format, those that an output file
            in this format may have.
    """

    name: ClassVar[str]
    writer_class: ClassVar[type[Writer]]
    suffixes: ClassVar[Sequence[str]] = (".conll", ".tsv")

    def score_match(self, path: Path, sample: Sequence[Block]) -> float:
        """Return how well `sample`, the first blocks of `path`, matches: from 0 to about 1.

        A format that another format's `resolve_dialect` detects keeps the default of 0.
        """
        return 0.0

    @abstractmethod
    def read(
        self, path: Path, options: ReadOptions, warning_counts: WarningCounts
    ) -> Iterator[Sentence]:
        """Stream the sentences of the file `path`, and count dropped data in `warning_counts`."""

    def resolve_dialect(self, path: Path) -> str:
        """Return the format name of `path`, given that its sample matches this format best.

        Override this where related formats can be distinguished only by reading past the sample.
        """
        return self.name

    def create_writer(self, layout: str | None = None) -> Writer:
        """Return a writer for one file, in `layout` or else the default layout."""
        return self.writer_class(self.name, layout)


def score_table_layout(
    tables: Sequence[Sequence[RowCells]],
    is_valid_row: Callable[[RowCells], bool],
    get_expected_width: Callable[[Sequence[RowCells]], int],
) -> float:
    """Return the fraction of valid rows, plus 0.1 times the fraction of tables of expected width.

    Args:
        tables: The rows of each sentence in a sample.
        is_valid_row: Returns whether a row matches the format.
        get_expected_width: Returns the column count that a sentence's predicates imply, given its
            valid rows.
    """
    tables = [rows for rows in tables if rows]
    if not tables:
        return 0.0
    valid_tables = [[row for row in rows if is_valid_row(row)] for rows in tables]
    valid_fraction = sum(map(len, valid_tables)) / sum(map(len, tables))
    width_match_count = sum(
        1 for rows in valid_tables if rows and len(rows[0]) == get_expected_width(rows)
    )
    return valid_fraction + 0.1 * width_match_count / len(tables)

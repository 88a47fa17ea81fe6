"""Choosing the column that holds each document's text."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from srl_syntax.errors import FileError

logger = logging.getLogger(__name__)

# The usual names of a text column. Those of bibliographic databases have a lower priority.
_TEXT_NAMES = ("text", "body", "content", "article", "sentence", "full_text", "fulltext")
_ABSTRACT_NAMES = ("abstract", "abstract_note", "ab")
# The mean number of words in the filled cells of a column of prose, and of any other text.
_MIN_PROSE_WORDS = 3
_MIN_TEXT_WORDS = 1.5
_MAX_COUNTED_WORDS = 12
# Scripts without spaces between words: Thai, kana and Han.
_UNSPACED_WORD = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{2}")
_MAX_LISTED_COLUMNS = 50


def normalize_name(name: str) -> str:
    """Return the form in which column names are compared."""
    return "_".join(re.split(r"[\s_-]+", name.strip().casefold()))


def is_text_name(name: str, text_column: str | None = None) -> bool:
    """Return whether `name` is the requested `text_column` or, without one, a usual name for it."""
    if text_column:
        return normalize_name(name) == normalize_name(text_column)
    return normalize_name(name) in _TEXT_NAMES + _ABSTRACT_NAMES


def count_words(cell: str) -> int:
    """Estimate the number of words in `cell`. Counting stops near `_MAX_COUNTED_WORDS`."""
    word_count = len(cell.split(maxsplit=_MAX_COUNTED_WORDS))
    if not cell.isascii():
        word_count += len(_UNSPACED_WORD.findall(cell, 0, 2 * _MAX_COUNTED_WORDS))
    return word_count


def is_prose(cells: Sequence[str]) -> bool:
    """Return whether the filled `cells` of a column are long enough to be sentences."""
    word_counts = [count for count in map(count_words, cells) if count]
    return bool(word_counts) and sum(word_counts) >= _MIN_PROSE_WORDS * len(word_counts)


class ColumnStatistics:
    """Word counts for each column of the rows added so far, used to select the text column."""

    def __init__(self, names: Iterable[str]) -> None:
        self._word_counts = Counter(dict.fromkeys(names, 0))
        self._filled_counts = Counter[str]()

    @property
    def names(self) -> list[str]:
        """The column names, in order of first occurrence."""
        return list(self._word_counts)

    def add_row(self, cells: Mapping[str, object]) -> None:
        """Add the word counts of the string values in `cells` to their columns."""
        for name, value in cells.items():
            word_count = count_words(value) if isinstance(value, str) else 0
            self._word_counts[name] += word_count
            if word_count:
                self._filled_counts[name] += 1

    def select_text_column(self, source_name: object, text_column: str | None) -> str:
        """Return `text_column` as the rows spell it or, without one, the column that is the text.

        Raises:
            FileError: No single column qualifies. The message lists the columns.
        """
        if text_column in self._word_counts:
            candidates = [str(text_column)]
        elif text_column:
            candidates = [name for name in self.names if is_text_name(name, text_column)]
        else:
            candidates = self._find_candidates()
        if len(candidates) != 1:
            message = "has no single obvious column of text"
            if text_column:
                message = f"has no column {text_column!r}"
            column_list = ", ".join(map(repr, self.names[:_MAX_LISTED_COLUMNS])) or "none"
            message += f"; give --text-column, with one of: {column_list}"
            raise FileError(source_name, None, message)
        if not text_column and normalize_name(candidates[0]) != "text":
            logger.warning("%s: the text is taken from the column %r", source_name, candidates[0])
        return candidates[0]

    def _get_mean_words(self, name: str) -> float:
        return self._word_counts[name] / max(self._filled_counts[name], 1)

    def _find_candidates(self) -> list[str]:
        """Return the most likely columns. A usual name does not count if its cells are ids."""
        prose_columns = [
            name for name in self.names if self._get_mean_words(name) >= _MIN_PROSE_WORDS
        ]
        text_columns = [name for name in self.names if normalize_name(name) in _TEXT_NAMES]
        abstract_columns = [name for name in self.names if normalize_name(name) in _ABSTRACT_NAMES]
        priorities = (
            [name for name in text_columns if name in prose_columns],
            [name for name in abstract_columns if name in prose_columns],
            [name for name in text_columns if self._get_mean_words(name) >= _MIN_TEXT_WORDS],
            # An empty column with a usual name makes the choice of another one ambiguous.
            prose_columns
            + [name for name in text_columns + abstract_columns if not self._filled_counts[name]],
            text_columns,
            self.names,
        )
        return next(filter(None, priorities), [])

"""Events of the documents in a pandas DataFrame. pandas is imported only if one is passed."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from srl_syntax.errors import InputError
from srl_syntax.formats.documents.writing import build_unique_names, is_large_cell
from srl_syntax.labelling.events.rows import EventRow


@runtime_checkable
class DataFrame(Protocol):
    """A `pandas.DataFrame`."""

    def itertuples(self) -> Any: ...


def get_text_column(table: Any, text_column: str) -> Any:
    """Return the one column of `table` that is named `text_column`."""
    if list(table.columns).count(text_column) != 1:
        names = ", ".join(map(repr, table.columns))
        raise InputError(f"text_column must name one of the columns {names}, got {text_column!r}")
    return table[text_column]


def build_event_table(
    table: Any, text_column: str, rows: Sequence[EventRow], column_types: Mapping[str, type]
) -> Any:
    """Return a DataFrame of `rows`, each after the other cells of its document in `table`.

    Args:
        table: The DataFrame of documents.
        text_column: The column of `table` that holds the texts. It is omitted from the output.
        rows: The events. `document` is the position of each event's row in `table`.
        column_types: The type of each event column, except `document`.
    """
    import pandas as pd

    column_types = {"document": int, **column_types}
    events = pd.DataFrame(rows, columns=list(column_types)).astype(column_types)
    metadata = table.drop(columns=text_column).reset_index(drop=True)
    metadata = metadata.rename(columns=build_unique_names(list(metadata.columns), column_types))
    is_large = metadata.map(is_large_cell).astype(bool)
    # The second half has the cells for the later events of each document.
    both_versions = pd.concat([metadata, metadata.mask(is_large)])
    is_later_event = events["document"].duplicated()
    positions = events["document"].mask(is_later_event, events["document"] + len(metadata))
    return pd.concat([both_versions.iloc[positions].reset_index(drop=True), events], axis=1)
